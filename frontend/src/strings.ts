/** Every word that the panel shows. Reasons and errors come from the server. */

import { language } from "./language";
import { panel, shared } from "./languages/en.json";

const english = { ...shared, ...panel };

export const say = language.speaker(english);

/** Whether a key that was made from the server's words has a phrase. */
export const isKey = (key: string): key is Parameters<typeof say>[0] =>
  key in english;
