/** The control: the same refactor without its migration blocks. */
export function bare(config: any): any {
  return { ...config, moved: undefined, import: undefined, removed: undefined };
}
