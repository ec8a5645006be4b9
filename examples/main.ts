// The app of the repository's cdktf.json: one stack for each version of each example.
import { App } from "cdktf";
import * as lighthouseAfter from "./azurerm-lighthouse/after";
import * as lighthouseBefore from "./azurerm-lighthouse/before";
import * as lighthouseDissolved from "./azurerm-lighthouse/dissolved";
import * as googleAfter from "./google-peering/after";
import * as googleBefore from "./google-peering/before";
import * as randomAfter from "./random-wrap/after";
import * as randomBefore from "./random-wrap/before";
import * as tfeAfter from "./tfe-workspaces/after";
import * as tfeBefore from "./tfe-workspaces/before";

const app = new App();
new randomBefore.ShopStack(app, "random-wrap-before");
new randomAfter.ShopStack(app, "random-wrap-after");
new lighthouseBefore.LighthouseStack(app, "azurerm-lighthouse-before");
new lighthouseAfter.LighthouseStack(app, "azurerm-lighthouse-after");
new lighthouseDissolved.LighthouseStack(app, "azurerm-lighthouse-dissolved");
new googleBefore.NetworkStack(app, "google-peering-before");
new googleAfter.NetworkStack(app, "google-peering-after");
new tfeBefore.WorkspacesStack(app, "tfe-workspaces-before");
new tfeAfter.WorkspacesStack(app, "tfe-workspaces-after");
app.synth();
