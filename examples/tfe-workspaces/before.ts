import { TfeProvider } from "@cdktf/provider-tfe/lib/provider";
import { Variable } from "@cdktf/provider-tfe/lib/variable";
import { Workspace } from "@cdktf/provider-tfe/lib/workspace";
import { Fn, TerraformIterator, TerraformStack, TerraformVariable, Token } from "cdktf";
import { Construct } from "constructs";

const workspaces = {
  network: { name: "acme-network", region: "eu-west-1" },
  zones: { name: "acme-zones", region: "us-east-1" },
};

export class WorkspacesStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new TfeProvider(this, "tfe", { organization: "acme" });
    const apiToken = new TerraformVariable(this, "api_token", { type: "string", sensitive: true });

    const each = TerraformIterator.fromMap(workspaces);
    const workspace = new Workspace(this, "workspace", { forEach: each, name: each.getString("name") });
    const perWorkspace = {
      forEach: each,
      workspaceId: Token.asString(Fn.lookupNested(workspace.fqn, [each.key, "id"])),
      category: "terraform",
    };
    new Variable(this, "region", { ...perWorkspace, key: "region", value: each.getString("region") });
    new Variable(this, "token", { ...perWorkspace, key: "api_token", value: apiToken.stringValue, sensitive: true });
  }
}
