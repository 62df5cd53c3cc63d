import type { RspackPluginInstance } from '@rspack/core'
import { unplugin } from './hosts/factory.ts'
import type { Options } from './options.ts'

export default unplugin.rspack as (options?: Options) => RspackPluginInstance
