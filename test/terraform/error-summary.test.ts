import { withoutValues } from "../../lib/terraform/error-summary";

test.each([
  "Provider configuration not present",
  "Cannot import non-existent remote object",
  "Error acquiring the state lock",
  "Invalid for_each argument",
  "No value for required variable",
  "Reference to undeclared resource",
  "Unable to Read Previously Saved State",
  "Unsupported Terraform Core version",
  "AccessDenied by IAM",
])("%s is kept", (summary) => expect(withoutValues(summary)).toBe(summary));

test.each(["swordfish", "Swordfish", "password", "ACME", "CorrectHorse", "new-cloud-key", "hunter2", '"invalid"'])(
  "%s could be a value",
  (word) => expect(withoutValues(`Invalid credentials ${word} for user`)).toBe("Invalid credentials … for user"),
);
