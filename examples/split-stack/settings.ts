export const project = "acme";
/** Your organization in HCP Terraform. */
export const hcp = { hostname: process.env.TF_CLOUD_HOSTNAME ?? "app.terraform.io", organization: "demo" };
