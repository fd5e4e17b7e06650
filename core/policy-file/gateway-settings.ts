import type * as z from "zod/mini";
import { channelSettings } from "./channel-settings.ts";
import { mapping } from "./fields.ts";

export const gatewaySettings = mapping({ ...channelSettings });

export type GatewaySettings = z.infer<typeof gatewaySettings>;
