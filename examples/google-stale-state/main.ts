import { App, CloudBackend, NamedCloudWorkspace } from "cdktf";
import { NetworkStack } from "./after"; // or "./before"

const app = new App();
const stack = new NetworkStack(app, "network");
new CloudBackend(stack, { organization: "acme", workspaces: new NamedCloudWorkspace("network") });
app.synth();
