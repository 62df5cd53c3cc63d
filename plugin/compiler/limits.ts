/** Input past one of these is refused with a diagnostic. `docs/language.md` states them. */
export const limits = {
  fileBytes: 4 * 1024 * 1024,
  items: 100_000,
  nesting: 500,
  parameters: 255,
  importDepth: 100,
  reportedErrors: 20,
} as const
