import { Password } from "@cdktf/provider-random/lib/password";
import { Pet } from "@cdktf/provider-random/lib/pet";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { TerraformStack } from "cdktf";
import { Moved } from "cdktf-migrate";
import { Construct } from "constructs";

class Database extends Construct {
  readonly name = new Pet(this, "name");
  readonly password = new Password(this, "password", { length: 24 });
}

export class ShopStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new RandomProvider(this, "random");

    const database = new Database(this, "database");

    new Moved(this, "wrap-name", { fromPath: "db-name", to: database.name });
    new Moved(this, "wrap-password", { fromPath: "db-password", to: database.password });
  }
}
