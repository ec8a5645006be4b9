// A stack of which `leaving` resources belong to a second one, once it is `split`.
import { Pet } from "@cdktf/provider-random/lib/pet";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { App, TerraformStack } from "cdktf";
import { Transfer } from "cdktf-migrate";

export interface SplitShape {
  readonly size: number;
  readonly leaving: number;
  readonly split?: boolean;
}

const { size, leaving, split } = JSON.parse(process.env.BENCH_APP ?? "") as SplitShape;
const app = new App();
const source = new TerraformStack(app, "a");
const destination = split ? new TerraformStack(app, "b") : source;
for (const stack of new Set([source, destination])) new RandomProvider(stack, "random");
for (let index = 0; index < size; index++) new Pet(index < leaving ? destination : source, `pet-${index}`);
if (split) new Transfer(destination, "split", { fromStack: source, to: destination });
app.synth();
