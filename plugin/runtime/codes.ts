// Why a call failed, as in `native/context.h`. A code from zero up is the place of an index error.

export const overflow = -1
export const interrupted = -2
export const shortArray = -4
export const noResources = -5
export const overlap = -6
