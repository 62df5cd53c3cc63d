import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import llvm from 'llvm-bindings'
import type { Program } from '../analysis/check.ts'
import { stepsIn } from '../analysis/ssa.ts'
import type { Block, Constant, External, Routine, Site, Step } from '../analysis/ssa.ts'
import type { Plan, Variant } from '../passes/plan.ts'
import { LineTables } from './debug.ts'
import { writeEntry, writeKernel, writeStartUp } from './entries.ts'
import { writeRoutine, writeVariant } from './functions.ts'
import type { Machine, Settings } from './job.ts'
import type { Part } from './partition.ts'
import * as host from './prelude-host.ts'
import { arithmetic, lanes } from './prelude.ts'
import { registerLanes, widthFor } from './shapes.ts'
import { quoted, Symbols } from './symbols.ts'

const hugeRoutine = 5000

/** Writes one part of a program, for one machine, as an LLVM module. */
export class UnitWriter {
  readonly program: Program
  readonly plan: Plan
  readonly machine: Machine
  readonly settings: Settings
  readonly symbols: Symbols
  readonly context = new llvm.LLVMContext()
  readonly module: llvm.Module
  readonly lines: LineTables | undefined
  readonly #part: Part
  readonly #functions = new Map<string, llvm.Function>()
  readonly #kernels = new Map<Routine, Variant>()
  /** The steps of every body that this unit may hold. */
  readonly #steps: Step[] = []
  readonly #widths = new Set<number>()
  #siteNumbers: Map<Site, number> | undefined

  constructor(program: Program, plan: Plan, part: Part, machine: Machine, settings: Settings) {
    this.program = program
    this.plan = plan
    this.machine = machine
    this.settings = settings
    this.#part = part
    this.#survey()
    const externals = new Map<string, External>()
    for (const step of this.#steps) {
      if (step.kind === 'external') externals.set(host.externalSymbol(step.external, settings), step.external)
    }
    this.symbols = new Symbols(program, part, machine, settings, externals.keys())
    this.module = parseModule([...this.#helpers([...externals.values()]), ...this.#declarations()], this.context)
    this.module.setModuleIdentifier(
      host.isHosted(settings) ? 'kal' : program.entry.source.name.replace(/\p{Cc}/gu, ' '),
    )
    this.module.setSourceFileName(host.isHosted(settings) ? 'kal' : program.entry.source.name)
    this.lines = settings.debugRoot === undefined ? undefined : new LineTables(this, settings.debugRoot)
  }

  write(): string {
    const isHosted = host.isHosted(this.settings)
    for (const routine of this.#part.routines) {
      writeRoutine(this, routine)
      if (isHosted && this.#part.entries.has(routine)) writeEntry(this, routine)
    }
    for (const variant of this.#kernels.values()) writeKernel(this, variant)
    if (this.#startsUp) writeStartUp(this)
    this.lines?.finish()
    return this.module.print()
  }

  /** Calling a missing function would crash the process, so this throws. */
  function(symbol: string): llvm.Function {
    const found = this.#functions.get(symbol) ?? this.module.getFunction(symbol)
    if (!found) throw new Error(`the prelude lacks ${symbol}`)
    this.#functions.set(symbol, found)
    return found
  }

  global(symbol: string): llvm.GlobalVariable {
    const found = this.module.getGlobalVariable(symbol, true)
    if (!found) throw new Error(`the prelude lacks ${symbol}`)
    return found
  }

  /** The function for a variant at a width, written when it is first called. */
  variantFunction(variant: Variant, width: number): llvm.Function {
    const symbol = `${this.symbols.routine(variant.routine)}.${variant.key}.x${width}`
    return this.module.getFunction(symbol) ?? writeVariant(this, variant, width, symbol)
  }

  siteNumber(site: Site): number {
    this.#siteNumbers ??= new Map(this.program.sites.map((each, index) => [each, index]))
    return this.#siteNumbers.get(site) ?? 0
  }

  get isHuge(): boolean {
    return this.#part.routines.some((routine) => stepsIn(this.plan.scalar(routine)).length > hugeRoutine)
  }

  get isPlain(): boolean {
    const isDemanding = (step: Step): boolean =>
      step.args.some(({ type }) => type !== 'number' && type !== 'boolean') ||
      (step.kind === 'call' && step.callee.facts.recursive)
    return !this.settings.fastMath && !this.#steps.some(isDemanding)
  }

  get #startsUp(): boolean {
    const { constants, statements } = this.program
    const hasWork = statements.length > 0 || constants.some(({ literal }) => literal === undefined)
    return this.settings.flavour === 'executable' || (this.settings.flavour === 'object' && hasWork)
  }

  #kernelOf(routine: Routine): Variant | undefined {
    const index = this.#part.entries.get(routine) ?? Infinity
    const varying = routine.parameters.map(({ kind }) => kind === 'number')
    const isMapped = this.settings.kernels && index < this.program.exportedFunctions.length && varying.includes(true)
    return isMapped ? this.plan.variant(routine, varying) : undefined
  }

  #survey(): void {
    const inLanes: Block[] = []
    for (const routine of this.#part.routines) {
      const kernel = this.#kernelOf(routine)
      if (kernel) this.#kernels.set(routine, kernel)
      const steps = stepsIn(this.plan.scalar(routine))
      inLanes.push(
        ...(kernel ? [kernel.body] : []),
        ...steps.flatMap((step) => (step.kind === 'groups' ? step.blocks : [])),
      )
      for (const step of steps) this.#steps.push(step)
    }
    for (const body of inLanes) this.#widths.add(widthFor(body, this.machine))
    const bodies = new Set(inLanes)
    for (const body of bodies) {
      for (const step of stepsIn(body)) {
        this.#steps.push(step)
        const callee = step.kind === 'call' && this.plan.inLanes(step.callee)
        if (callee) bodies.add(callee)
      }
    }
  }

  #helpers(externals: External[]): string[] {
    const { machine, settings, symbols } = this
    const widths = [...this.#widths]
    const withArrays = this.#steps.some(({ kind }) => kind === 'load' || kind === 'read')
    const vectorised = externals.filter((external) => host.hasVectorForm(external, settings, machine))
    return [
      `target datalayout = "${machine.dataLayout}"`,
      `target triple = "${machine.triple}"`,
      'declare i32 @llvm.cttz.i32(i32, i1)',
      ...(host.isHosted(settings) ? host.hosted(symbols.size) : host.freestanding(machine)),
      ...[1, ...widths].flatMap((width) => arithmetic(width, settings.fastMath)),
      ...widths.flatMap((width) => lanes(width, registerLanes(machine), withArrays)),
      ...host.vectorMath(vectorised, machine, widths),
      ...externals.flatMap((each) =>
        each.origin === 'print' ? [] : host.declareExternal(each, settings, symbols.size),
      ),
    ]
  }

  #declarations(): string[] {
    const { symbols, settings, program } = this
    const { routines, entries, isFirst } = this.#part
    const own = new Set(routines)
    const callees = this.#steps.flatMap((step) => (step.kind === 'call' ? [step.callee] : []))
    const lines = Array.from(new Set([...own, ...callees]), (routine) =>
      symbols.declareRoutine(routine, own.has(routine)),
    )
    const hasTable = isFirst && settings.flavour === 'addon'
    const table: string[] = []
    for (const routine of hasTable ? entries.keys() : routines.filter((each) => entries.has(each))) {
      const hasKernel = this.#kernelOf(routine) !== undefined
      if (host.isHosted(settings)) lines.push(symbols.declareEntry(routine, own.has(routine)))
      if (hasKernel) lines.push(symbols.declareKernel(routine, own.has(routine)))
      const kernel = `${symbols.size} (i8*, i8*, double*, ${symbols.size})* ${quoted(symbols.kernel(routine))}`
      table.push(`i8* bitcast (double (i8*, i8*, ${symbols.size})* ${quoted(symbols.entry(routine))} to i8*)`)
      table.push(hasKernel ? `i8* bitcast (${kernel} to i8*)` : 'i8* null')
    }
    if (hasTable)
      lines.push(`@kal_${this.machine.level} = hidden constant [${table.length} x i8*] [${table.join(', ')}]`)
    if (settings.flavour === 'executable') lines.push('define i32 @main() { unreachable }')
    else if (this.#startsUp)
      lines.push('define internal void @kal.start() { unreachable }', host.atStartUp('kal.start'))
    return [...lines, ...program.constants.map((constant) => this.#declareConstant(constant))]
  }

  #declareConstant(constant: Constant): string {
    const name = quoted(this.symbols.constant(constant))
    if (!this.#part.isFirst) return `${name} = external hidden global double`
    const linkage = this.symbols.isExported(constant) ? '' : this.#part.shared ? 'hidden' : 'internal'
    const known = host.isHosted(this.settings) ? undefined : constant.literal
    const bits = new BigUint64Array(Float64Array.of(known ?? 0).buffer)[0].toString(16)
    return `${name} = ${linkage} ${known === undefined ? 'global' : 'constant'} double 0x${bits.padStart(16, '0')}`
  }
}

/** llvm-bindings parses only from a file. */
function parseModule(lines: string[], context: llvm.LLVMContext): llvm.Module {
  const folder = mkdtempSync(join(tmpdir(), 'kal-'))
  try {
    const path = join(folder, 'prelude.ll')
    writeFileSync(path, lines.join('\n'))
    return llvm.parseIRFile(path, new llvm.SMDiagnostic(), context)
  } finally {
    rmSync(folder, { recursive: true })
  }
}
