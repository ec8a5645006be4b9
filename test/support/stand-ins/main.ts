// A stand-in has a process of its own, because a test blocks while Terraform runs.
import { startAzurerm } from "./azurerm";
import { startGoogle } from "./google";
import { startHcp } from "./hcp";
import type { Setup } from "./server";

const clouds = { azurerm: startAzurerm, google: startGoogle, hcp: startHcp };

export type Cloud = keyof typeof clouds;

const [cloud, setup] = process.argv.slice(2) as [Cloud, string];
process.on("disconnect", () => process.exit());
void clouds[cloud](JSON.parse(setup) as Setup).then((env) => process.send?.(env));
