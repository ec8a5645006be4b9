import { App } from "cdktf";
import { ShopStack } from "./after"; // or "./before"

const app = new App();
new ShopStack(app, "shop");
app.synth();
