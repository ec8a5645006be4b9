import { App } from "cdktf";
import { NetworkStack } from "./after"; // or "./before"

const app = new App();
new NetworkStack(app, "network");
app.synth();
