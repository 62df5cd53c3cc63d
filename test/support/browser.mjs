import { chromium } from 'playwright-core'
import { afterAll } from 'vitest'
import { findProgram } from '../../plugin/toolchain/find.ts'

let launching
afterAll(async () => (await launching)?.close())

/** A page in headless Chromium, with what it logs and throws. */
export async function openPage(url, options) {
  const executablePath = process.env.CHROMIUM ?? findProgram('chromium') ?? findProgram('chromium-browser')
  launching ??= chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
  const page = await (await launching).newPage(options)
  const [logs, errors] = [[], []]
  page.on('console', (message) => message.type() === 'log' && logs.push(message.text()))
  page.on('pageerror', (error) => errors.push(error.message))
  await page.goto(url)
  return { page, logs, errors }
}
