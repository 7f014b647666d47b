import { say } from "../card-strings";

export interface CardConfig {
  type: string;
  /** A place, written as in the configuration: `area:kitchen`. */
  at?: string;
}

/** Home Assistant shows what `setConfig` throws in the card's place. */
export function checked(
  config: Omit<CardConfig, "at"> & { at?: unknown },
): CardConfig {
  const at = config.at ?? undefined;
  if (at !== undefined && typeof at !== "string")
    throw new Error(say("dashboard.badPlace"));
  return { ...config, at: at || undefined };
}
