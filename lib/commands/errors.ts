/** A command could not run. */
export class CommandError extends Error {
  public override readonly name = "CommandError";

  public constructor(
    message: string,
    /** Another program's own output. It may hold secrets, so it goes to standard error and into no report. */
    public readonly rawOutput = "",
  ) {
    super(message);
    Object.defineProperty(this, "rawOutput", { enumerable: false });
  }
}
