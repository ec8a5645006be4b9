import { App } from "cdktf";
import { addStacks } from "./after"; // or "./before"

const app = new App();
addStacks(app, "shop");
app.synth();
