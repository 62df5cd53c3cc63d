// Add "unplugin-kaleidoscope/client" to `types` in tsconfig.json for these imports.

declare module '*.kal?ir' {
  /** The module's optimised LLVM IR. */
  const text: string
  export default text
}

declare module '*.kal?asm' {
  /** The module's assembly. */
  const text: string
  export default text
}
