import { Construct } from "constructs";
import { Moved, Removed, trackMigrations, Transfer } from "cdktf-migrate";
import "cdktf-migrate/jest";
import { frameworks } from "../support/frameworks";
import { data } from "../support/resources";
import { scratchDirectory, writeFile } from "../support/scratch";

describe.each(frameworks)("on $name", ({ lib }) => {
  const stackOf = (build: (stack: any) => unknown) => {
    const stack = new lib.TerraformStack(lib.Testing.app({ outdir: scratchDirectory() }), "main");
    build(stack);
    return stack;
  };
  const before = () => stackOf((stack) => [data(stack, "db", "database"), data(stack, "logs", "logs")]);
  const forms = {
    stacks: (stack: any) => stack,
    text: (stack: any) => lib.Testing.synth(stack),
    objects: (stack: any) => stack.toTerraform(),
  };

  test.each(Object.entries(forms))("it takes %s, and lists the objects lost", (_name, form) => {
    const bare = form(stackOf((stack) => data(new Construct(stack, "storage"), "db", "database")));
    expect(bare).not.toMigrateSafelyFrom(form(before()));
    expect(() => expect(bare).toMigrateSafelyFrom(form(before()))).toThrow(
      /Address: terraform_data.db\n.*likely terraform_data.storage_db_[^]*Address: terraform_data.logs/,
    );
    const declared = stackOf((stack) => {
      new Moved(stack, "wrap", { fromPath: "db", to: data(new Construct(stack, "storage"), "db", "database") });
      new Removed(stack, "let-go", { from: "terraform_data.logs" });
    });
    expect(form(declared)).toMigrateSafelyFrom(form(before()));
    expect(() => expect(form(before())).not.toMigrateSafelyFrom(form(before()))).toThrow("loses no object");
  });

  test("it sees colliding ids, and a stack that changes between two assertions", () => {
    const after = before();
    expect(after).toMigrateSafelyFrom(before());
    after.node.tryRemoveChild("logs");
    expect(() => expect(after).toMigrateSafelyFrom(before())).toThrow("terraform_data.logs");
    data(after, "logs", "logs");
    data(after, "lo.gs");
    expect(() => expect(after).toMigrateSafelyFrom(before())).toThrow("id-collision");
  });

  test("a renamed stack needs a transfer, or the same backend", () => {
    const named = (name: string, build: (stack: any) => unknown = () => undefined) => {
      const stack = new lib.TerraformStack(lib.Testing.app({ outdir: scratchDirectory() }), name);
      data(stack, "db", "database");
      build(stack);
      return stack;
    };
    expect(() => expect(named("core")).toMigrateSafelyFrom(named("main"))).toThrow(/stack-lost[^]*renamed to core/);
    const declared = named("core", (stack) => new Transfer(stack, "rename", { fromStack: "main", to: stack }));
    expect(declared).toMigrateSafelyFrom(named("main"));
    const pinned = (stack: any) => new lib.LocalBackend(stack, { path: "/shop.tfstate" });
    expect(named("core", pinned)).toMigrateSafelyFrom(named("main", pinned));
  });

  test("it follows transfers between the stacks of an app", () => {
    const app = (home: string, declared = false) => {
      const made = lib.Testing.app({ outdir: scratchDirectory() });
      const stacks = { one: new lib.TerraformStack(made, "one"), two: new lib.TerraformStack(made, "two") } as any;
      const db = data(stacks[home], "db", "database");
      if (declared) new Transfer(stacks.two, "move", { fromStack: stacks.one, to: db });
      return made;
    };
    expect(() => expect(app("two")).toMigrateSafelyFrom(app("one"))).toThrow("terraform_data.db in the stack two");
    expect(app("two", true)).toMigrateSafelyFrom(app("one"));
    expect(() => expect(app("one")).toMigrateSafelyFrom(before())).toThrow("an app with an app");
  });

  test("it counts aspects and generated migrations", () => {
    const directory = scratchDirectory();
    const statements = [{ stack: "main", action: "forget", from: "terraform_data.logs" }];
    writeFile(
      `${directory}/0001-x.json`,
      JSON.stringify({ format: "cdktf-migrate migration", version: 1, statements }),
    );
    const after = stackOf((stack) => {
      trackMigrations(stack.node.root, { directory });
      const renamed = data(stack, "database");
      lib.Aspects.of(renamed).add({ visit: () => renamed.moveFromId("terraform_data.db") });
    });
    expect(after).toMigrateSafelyFrom(before());
    expect(after).toMigrateSafelyFrom(before());
  });
});

test("blocks that Terraform would refuse are not safe", () => {
  const resource = { terraform_data: { a: {}, b: {} } };
  const after = { resource, moved: [{ from: "terraform_data.a", to: "terraform_data.b" }] };
  expect(() => expect(after).toMigrateSafelyFrom({ resource })).toThrow("source-still-declared");
});

test("what is not a stack is an error, never an empty stack", () => {
  for (const wrong of [undefined, "cdktf.out", 'resource "a" "b" {}', { stacks: {} }]) {
    expect(() => expect({}).toMigrateSafelyFrom(wrong as any)).toThrow("neither a stack nor synthesized JSON");
  }
});
