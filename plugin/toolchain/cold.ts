// What only a cache miss needs. It is imported on demand, so that a hit does not load the compiler.
export { outlineOf } from '../bindings/outline.ts'
export { analyse } from './analyse.ts'
export { buildModule, targetFor } from './build-module.ts'
export { emitObject } from './object.ts'
