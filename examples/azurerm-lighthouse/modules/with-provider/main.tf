terraform {
  required_providers {
    azurerm = {
      source = "hashicorp/azurerm"
    }
  }
}

variable "subscription_id" {
  type = string
}

variable "definition_id" {
  type = string
}

provider "azurerm" {
  subscription_id = var.subscription_id
  features {}
}

resource "azurerm_lighthouse_assignment" "this" {
  scope                    = "/subscriptions/${var.subscription_id}"
  lighthouse_definition_id = var.definition_id
}
