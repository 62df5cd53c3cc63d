import { limits } from '../limits.ts'
import type { Cursor } from './cursor.ts'
import { assignmentPrecedence } from './operators.ts'
import type { Operators } from './operators.ts'
import type { Token } from './tokenizer.ts'
import type { Binding, Expression, Link } from './tree.ts'

const openers = new Set(['(', '{', 'if', 'for', 'while', 'var'])

/** Parses one top-level expression or body. */
export class ExpressionParser {
  readonly #cursor: Cursor
  readonly #operators: Operators
  readonly #assigned: string[] = []
  #depth = 0

  constructor(cursor: Cursor, operators: Operators) {
    this.#cursor = cursor
    this.#operators = operators
  }

  expression(): Expression {
    return this.#binary(this.#unary(), 0)
  }

  /** A body or branch: it reaches as far right as it can, unless it is a block. */
  body(): Expression {
    return this.#cursor.is('{') ? this.#unary() : this.expression()
  }

  #enter(): void {
    if (++this.#depth > limits.nesting) this.#cursor.fail(this.#cursor.token, 'nesting_too_deep')
  }

  #binary(first: Expression, lowest: number): Expression {
    const cursor = this.#cursor
    let links: Link[] = []
    const soFar = (): Expression =>
      links.length ? { kind: 'chain', first, links, span: cursor.since(first.span) } : first
    const depth = this.#depth
    for (let operator; (operator = this.#operators.binary()) && operator.precedence >= lowest;) {
      if (operator.meaning === '=') {
        first = this.#assignment(soFar())
        links = []
        this.#enter()
        continue
      }
      const span = cursor.next()
      if (operator.length === 2) cursor.next()
      links.push({ operator: operator.meaning, span, operand: this.#operand(operator.precedence) })
    }
    this.#depth = depth
    return soFar()
  }

  /** The right operand of an operator with this precedence. */
  #operand(precedence: number): Expression {
    this.#enter()
    const first = this.#unary(0)
    const operand = this.#binary(first, precedence + 1)
    this.#depth--
    return operand
  }

  #assignment(target: Expression): Expression {
    this.#cursor.next()
    if (target.kind === 'variable') this.#assigned.push(target.name.text)
    let value = this.#operand(assignmentPrecedence)
    if (this.#operators.binary()?.meaning === '=') {
      this.#enter()
      value = this.#assignment(value)
      this.#depth--
    }
    return { kind: 'assign', target, value, span: this.#cursor.since(target.span) }
  }

  /** `levels` is 0 where the caller has already counted this level of nesting. */
  #unary(levels: 0 | 1 = 1): Expression {
    const cursor = this.#cursor
    if (levels) this.#enter()
    const operator = this.#operators.unary()
    let result: Expression
    if (operator) {
      const first = cursor.next()
      result = { kind: 'unary', operator, operand: this.#unary(), span: cursor.since(first) }
    } else {
      result = this.#primary()
    }
    this.#depth -= levels
    return result
  }

  #primary(): Expression {
    const cursor: Cursor = this.#cursor
    const first = cursor.token
    if (first.kind === 'number') return { kind: 'number', value: Number(first.text), span: cursor.next() }
    if (first.kind === 'name') return this.#named(first)
    if (cursor.accept('(')) {
      const inner = this.expression()
      this.#close(')')
      return inner
    }
    if (cursor.is('{')) return this.#block()
    if (cursor.accept('if')) return this.#if(first)
    if (cursor.accept('for')) return cursor.peek().text === 'in' ? this.#range(first) : this.#for(first)
    if (cursor.accept('while')) return this.#while(first)
    if (cursor.is('var')) return this.#var(false)
    this.#refuseOperator()
    cursor.unexpected('an expression')
  }

  #named(first: Token): Expression {
    const cursor = this.#cursor
    const name = cursor.name()
    if (name.text === 'sum' && cursor.token.kind === 'name' && cursor.peek().text === 'in') return this.#range(first)
    if (cursor.accept('[')) {
      const index = this.expression()
      this.#close(']')
      return { kind: 'element', name, index, span: cursor.since(first) }
    }
    if (!cursor.accept('(')) return { kind: 'variable', name, span: first }
    const args: Expression[] = []
    while (!cursor.is(')')) {
      args.push(this.expression())
      if (!this.#comma('these arguments')) break
    }
    this.#close(')')
    return { kind: 'call', name, args, span: cursor.since(first) }
  }

  #if(first: Token): Expression {
    const cursor = this.#cursor
    const condition = this.expression()
    if (this.#atExpression()) cursor.fail(cursor.token, 'missing_then')
    this.#close('then')
    const whenTrue = this.body()
    const whenFalse = cursor.accept('else') ? this.body() : undefined
    if (!whenFalse && cursor.is(';') && cursor.peek().text === 'else') {
      cursor.next()
      cursor.unexpected('an expression')
    }
    return { kind: 'if', condition, whenTrue, whenFalse, span: cursor.since(first) }
  }

  #for(first: Token): Expression {
    const cursor = this.#cursor
    const forms = 'write `for i in 0..n { ... }`, or `for i = start, condition, step in body`'
    if (cursor.is('(')) cursor.unexpected('a name', forms)
    const name = cursor.name()
    cursor.expect('=', forms)
    const start = this.expression()
    const mark = this.#assigned.push(name.text) - 1
    if (!this.#comma("a loop's start and its condition")) this.#close(',', forms)
    const condition = this.expression()
    const step = !cursor.is('{') && this.#comma("a loop's condition and its step") ? this.expression() : undefined
    this.#close('in', forms)
    const body = this.body()
    const assigned = new Set(this.#assigned.slice(mark))
    return { kind: 'for', name, start, condition, step, body, assigned, span: cursor.since(first) }
  }

  #while(first: Token): Expression {
    const mark = this.#assigned.length
    const condition = this.expression()
    const body = this.#block()
    const assigned = new Set(this.#assigned.slice(mark))
    return { kind: 'while', condition, body, assigned, span: this.#cursor.since(first) }
  }

  #range(first: Token): Expression {
    const cursor = this.#cursor
    const name = cursor.name()
    cursor.expect('in')
    const start = this.expression()
    this.#close('..', 'a range is written `a..b`, and leaves out `b`')
    const end = this.expression()
    const mark = this.#assigned.length
    const body = this.#block()
    const assigned = new Set(this.#assigned.slice(mark))
    return { kind: 'range', sums: first.text === 'sum', name, start, end, body, assigned, span: cursor.since(first) }
  }

  #var(isItem: boolean): Expression {
    const cursor = this.#cursor
    const first = cursor.next()
    const bindings: Binding[] = []
    do {
      bindings.push({ name: cursor.name(), value: cursor.accept('=') ? this.expression() : undefined })
      if (isItem && cursor.token.kind === 'name') cursor.missingSemicolon()
    } while (cursor.token.kind === 'name' ? this.#comma('these variables') : cursor.accept(','))
    if (isItem && !cursor.is('in')) return { kind: 'var', bindings, span: cursor.since(first) }
    this.#close('in', 'outside a block, write `var x = 1 in body`; at top level, use `const`')
    return { kind: 'var', bindings, body: this.body(), span: cursor.since(first) }
  }

  #block(): Expression {
    const cursor = this.#cursor
    const first = cursor.token
    this.#close('{', "this loop's body is a block: `{ ... }`")
    const items: Expression[] = []
    while (!cursor.is('}')) {
      if (cursor.accept(';')) continue
      if (cursor.atEnd) this.#close('}')
      const isControl = cursor.is('if') || cursor.is('for') || cursor.is('while')
      this.#enter()
      let item = cursor.is('var') ? this.#var(true) : this.#unary(0)
      const isComplete = isControl && cursor.previous.text === '}' && this.#atExpression()
      if (!isComplete) item = this.#binary(item, 0)
      this.#depth--
      items.push(item)
      if (isComplete || cursor.is(';')) continue
      if (this.#atExpression()) cursor.missingSemicolon()
      break
    }
    this.#close('}')
    return { kind: 'block', items, span: cursor.since(first) }
  }

  #atExpression(): boolean {
    const { kind, text } = this.#cursor.token
    return kind === 'name' || kind === 'number' || openers.has(text) || this.#operators.unary() !== undefined
  }

  #comma(what: string): boolean {
    if (this.#atExpression()) this.#cursor.fail(this.#cursor.token, 'missing_comma', what)
    return this.#cursor.accept(',')
  }

  /** Expects the token that ends an expression. */
  #close(text: string, hint?: string): void {
    this.#refuseOperator()
    this.#cursor.expect(text, hint)
  }

  #refuseOperator(): void {
    const { token } = this.#cursor
    if (token.kind === 'operator' && !this.#operators.binary() && !this.#operators.unary()) {
      this.#cursor.fail(token, 'unknown_operator', token.text)
    }
  }
}
