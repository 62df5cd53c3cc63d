import type { Source, Span } from '../diagnostics/source.ts'

export const elementKinds = ['f64', 'f32', 'i32', 'u8'] as const
export type ElementKind = (typeof elementKinds)[number]
export type ParameterKind = 'number' | ElementKind

export interface Name {
  text: string
  span: Span
}

export interface Parameter {
  name: Name
  kind: ParameterKind
}

export interface Prototype {
  /** For an operator, its fixity and symbol: `binary|`. */
  name: Name
  /** Absent when the parameter list did not parse. */
  parameters?: Parameter[]
  operator?: { fixity: 'unary' | 'binary'; symbol: string; precedence: number }
}

export type BuiltinUnary = '-' | '!'
export type BuiltinBinary = ':' | '||' | '&&' | '==' | '!=' | '<' | '>' | '<=' | '>=' | '+' | '-' | '*' | '/' | '%'

/** One operator and its right operand. The parser knows which definition an operator means. */
export interface Link {
  operator: BuiltinBinary | Definition
  span: Span
  operand: Expression
}

export interface Binding {
  name: Name
  value?: Expression
}

interface Loop {
  body: Expression
  /** Every name that is assigned somewhere inside. */
  assigned: Set<string>
}

type Form =
  | { kind: 'invalid' }
  | { kind: 'number'; value: number }
  | { kind: 'variable'; name: Name }
  | { kind: 'element'; name: Name; index: Expression }
  | { kind: 'call'; name: Name; args: Expression[] }
  | { kind: 'unary'; operator: BuiltinUnary | Definition; operand: Expression }
  // Flat, so that a formula of any length is not a deep tree.
  | { kind: 'chain'; first: Expression; links: Link[] }
  | { kind: 'assign'; target: Expression; value: Expression }
  | { kind: 'if'; condition: Expression; whenTrue: Expression; whenFalse?: Expression }
  | ({ kind: 'for'; name: Name; start: Expression; condition: Expression; step?: Expression } & Loop)
  | ({ kind: 'while'; condition: Expression } & Loop)
  | ({ kind: 'range'; sums: boolean; name: Name; start: Expression; end: Expression } & Loop)
  // Without a body it is a block's item, and lasts to the end of the block.
  | { kind: 'var'; bindings: Binding[]; body?: Expression }
  | { kind: 'block'; items: Expression[] }

export type Expression = Form & { span: Span }
export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>

export interface Definition extends Prototype {
  kind: 'def'
  body: Expression
  span: Span
}

export interface Extern extends Prototype {
  kind: 'extern'
  span: Span
}

export interface ConstantDefinition {
  kind: 'const'
  name: Name
  body: Expression
  span: Span
}

export interface Import {
  kind: 'import'
  path: Name
  span: Span
}

export interface Statement {
  kind: 'expression'
  body: Expression
  span: Span
}

export type Item = Definition | Extern | ConstantDefinition | Import | Statement

export interface File {
  source: Source
  items: Item[]
  /** The `.kal` files it imports directly. */
  imports: File[]
}
