import { createUnplugin } from 'unplugin'
import type { Options } from '../options.ts'
import { esbuildHooks } from './esbuild.ts'
import { pluginName, Project } from './project.ts'
import { rollupHooks } from './rollup.ts'
import { viteHooks } from './vite.ts'
import { webpackHooks } from './webpack.ts'

export const unplugin = createUnplugin<Options | undefined, false>((options, { framework }) => {
  const project = new Project(options)
  if (framework === 'webpack' || framework === 'rspack') return { name: pluginName, ...webpackHooks(project) }
  if (framework === 'esbuild') return { name: pluginName, esbuild: esbuildHooks(project) }
  if (framework === 'vite') return { name: pluginName, enforce: 'pre', vite: viteHooks(project) }
  return { name: pluginName, [framework]: rollupHooks(project) }
})
