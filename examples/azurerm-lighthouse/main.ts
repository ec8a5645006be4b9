import { App } from "cdktf";
import { LighthouseStack } from "./after"; // or "./before", or "./dissolved"

const app = new App();
new LighthouseStack(app, "lighthouse");
app.synth();
