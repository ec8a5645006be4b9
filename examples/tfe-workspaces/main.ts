import { App } from "cdktf";
import { WorkspacesStack } from "./after"; // or "./before"

const app = new App();
new WorkspacesStack(app, "workspaces");
app.synth();
