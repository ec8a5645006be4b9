import { App } from "cdktf";
import { VmStack } from "./after"; // or "./before"

const app = new App();
new VmStack(app, "vm");
app.synth();
