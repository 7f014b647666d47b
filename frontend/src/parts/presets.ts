import {
  mdiAccountHeartOutline,
  mdiBatteryAlertVariantOutline,
  mdiDoorOpen,
  mdiFridgeAlertOutline,
  mdiLanDisconnect,
  mdiShieldAlertOutline,
  mdiSmokeDetectorVariant,
  mdiTransmissionTowerOff,
  mdiWaterAlert,
} from "@mdi/js";
import type { Preset } from "../model";

export const PRESET_ICONS: Record<Preset, string> = {
  leak: mdiWaterAlert,
  smoke: mdiSmokeDetectorVariant,
  burglar: mdiShieldAlertOutline,
  power: mdiTransmissionTowerOff,
  check_in: mdiAccountHeartOutline,
  freezer: mdiFridgeAlertOutline,
  door: mdiDoorOpen,
  battery: mdiBatteryAlertVariantOutline,
  offline: mdiLanDisconnect,
};
