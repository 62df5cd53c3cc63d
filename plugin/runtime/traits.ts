// What a routine can do, as bits. `native/module.h` has the same.

/** It can overflow the stack or index out of range. */
export const fails = 1
/** It prints, writes to an array or calls linked code. */
export const effects = 2
/** It has loops or recursion, so an element can take any time. */
export const unbounded = 4
export const writes = 8
/** Built with `fastMath`, so its results depend on whether it runs across lanes. */
export const inexact = 16
