# What an entity really is, where its device class does not say. One row a line.
#
# A row fits by `integration` and `domain`, and by each of `translation_key`, `unique_id`
# (a regular expression) and `device_class` that it has. `is` names a `Nature`. `states`
# mean the problem, or `words` do as one word of the state; the default is `on`. `relayed`
# states mean that another alarm is repeated.
#
# `source` is a path in core's components, or `owner/repository:path`. A test looks for a
# core row's keys, and for its `proof` or else its states, in the installed integration,
# from the version `since` on.

# Smoke
- {integration: smartthings, domain: sensor, translation_key: smoke_detector, is: smoke, states: [detected], source: smartthings/sensor.py}
- {integration: bosch_shc, domain: event, translation_key: smoke_detector_alarm, is: smoke, states: [primary_alarm], relayed: [secondary_alarm], source: bosch_shc/event.py}  # idle_off follows
- {integration: bosch_alarm, domain: sensor, unique_id: '_alarms_fire$', is: smoke, states: [alarm], source: bosch_alarm/sensor.py, proof: [alarms_fire, '"alarm"']}  # one for each area, from the alarm memory
- {integration: homematic, domain: sensor, unique_id: '_SMOKE_DETECTOR_ALARM_STATUS$', is: smoke, states: [primary], relayed: [secondary], source: homematic/sensor.py, proof: [SMOKE_DETECTOR_ALARM_STATUS, '"primary"', '"secondary"']}
- {integration: mqtt, domain: sensor, unique_id: '^0x[0-9a-f]{16}_smoke_state_', is: smoke, states: [alarm], source: 'Koenkk/zigbee-herdsman-converters:src/devices/tuya.ts'}
- {integration: homematicip_local, domain: sensor, translation_key: smoke_detector_alarm_status, is: smoke, states: [primary_alarm], relayed: [secondary_alarm], source: 'SukramJ/homematicip_local:custom_components/homematicip_local/entity_helpers/descriptions/sensors/misc.py'}
- {integration: ajax, domain: binary_sensor, translation_key: mcp_fire_alarm, is: smoke, source: 'foXaCe/ajax-security-hass:custom_components/ajax/devices/manual_call_point.py'}  # a fire button

# Heat
- {integration: zwave_js, domain: binary_sensor, unique_id: '^\d+\.\d+-113-\d+-.+\.[12]$', device_class: heat, is: heat, source: zwave_js/binary_sensor.py, proof: [HEAT_SENSOR_STATUS_OVERHEAT_DETECTED]}  # 5 and 6, of the same class, are too cold
- {integration: fibaro, domain: binary_sensor, device_class: heat, is: heat, source: fibaro/binary_sensor.py, proof: [com.fibaro.heatDetector]}
- {integration: devolo_home_control, domain: binary_sensor, device_class: heat, is: heat, source: devolo_home_control/binary_sensor.py, proof: ['"Heat Alarm"']}
- {integration: homee, domain: binary_sensor, translation_key: high_temperature, device_class: heat, is: heat, source: homee/binary_sensor.py}  # in doubt: any device of the hub may have it
- {integration: xsense, domain: binary_sensor, translation_key: alarm_status, device_class: heat, is: heat, source: 'Jarnsen/ha-xsense-component_test:custom_components/xsense/binary_sensor.py'}
- {integration: nest_protect, domain: binary_sensor, translation_key: heat_status, is: heat, source: 'iMicknl/ha-nest-protect:custom_components/nest_protect/binary_sensor.py'}
- {integration: ajax, domain: binary_sensor, translation_key: [high_temperature, rapid_temperature_rise], device_class: heat, is: heat, source: 'foXaCe/ajax-security-hass:custom_components/ajax/devices/smoke_detector.py'}

# Gas and carbon monoxide
- {integration: tuya, domain: binary_sensor, unique_id: '^tuya\..+co_stat(e|us)$', device_class: safety, is: carbon_monoxide, source: tuya/binary_sensor.py, proof: ['"co_state"', '"co_status"', 'f"tuya.{']}
- {integration: smartthings, domain: sensor, translation_key: carbon_monoxide_detector, is: carbon_monoxide, states: [detected], source: smartthings/sensor.py}
- {integration: bosch_alarm, domain: sensor, unique_id: '_alarms_gas$', is: gas, states: [alarm], source: bosch_alarm/sensor.py, proof: [alarms_gas, '"alarm"']}
- {integration: mqtt, domain: sensor, unique_id: '^0x[0-9a-f]{16}_co_state_', is: carbon_monoxide, states: [alarm], source: 'Koenkk/zigbee-herdsman-converters:src/devices/lincukoo.ts'}
- {integration: mqtt, domain: sensor, unique_id: '^0x[0-9a-f]{16}_gas_sensor_state_', is: gas, states: [alarm], source: 'Koenkk/zigbee-herdsman-converters:src/devices/lincukoo.ts'}

# Leaks
- {integration: flo, domain: binary_sensor, translation_key: water_detected, is: leak, source: flo/binary_sensor.py}
- {integration: flume, domain: binary_sensor, translation_key: leak, is: leak, source: flume/binary_sensor.py}  # inferred from the flow at the meter
- {integration: homee, domain: binary_sensor, translation_key: leak_alarm, is: leak, source: homee/binary_sensor.py}
- {integration: homematic, domain: binary_sensor, unique_id: '_(MOISTURE|WATERLEVEL)_DETECTED$', is: leak, source: homematic/const.py, proof: ['"WaterIP"']}  # the names are from pyhomematic
- {integration: mqtt, domain: binary_sensor, unique_id: '^0x[0-9a-f]{16}_active_water_leak_', is: leak, source: 'Koenkk/zigbee-herdsman-converters:src/devices/ctm.ts'}
- {integration: mqtt, domain: sensor, unique_id: '^0x[0-9a-f]{16}_water_leakage_state_', is: leak, states: [water_leakage_yes], source: 'Koenkk/zigbee-herdsman-converters:src/devices/frankever.ts'}
- {integration: kidde, domain: binary_sensor, unique_id: '_water_alarm$', is: leak, source: 'tache/homeassistant-kidde:custom_components/kidde/binary_sensor.py'}
- {integration: homematicip_cloud, domain: binary_sensor, translation_key: water_alarm, device_class: safety, is: leak, source: homematicip_cloud/binary_sensor.py, since: '2026.12'}

# Relays of another alarm. All belong to the smoke preset, also those with no class
- {integration: matter, domain: binary_sensor, translation_key: [interconnected_smoke_alarm, interconnected_co_alarm], is: relay, source: matter/binary_sensor.py}
- {integration: zha, domain: binary_sensor, translation_key: linkage_alarm_state, is: relay, source: zha/strings.json}
- {integration: unifiprotect, domain: binary_sensor, translation_key: [smoke_alarm_detected, co_alarm_detected], is: relay, source: unifiprotect/binary_sensor.py}  # a camera hears an alarm; the first has no class
- {integration: mqtt, domain: binary_sensor, unique_id: '^0x[0-9a-f]{16}_linkage_alarm_state_', is: relay, source: 'Koenkk/zigbee-herdsman-converters:src/devices/lumi.ts'}  # no class
- {integration: kidde, domain: binary_sensor, unique_id: '_hardwire_smoke$', is: relay, source: 'tache/homeassistant-kidde:custom_components/kidde/binary_sensor.py'}
- {integration: bosch_shc, domain: binary_sensor, unique_id: '_smoke_alarm$', device_class: smoke, is: relay, source: bosch_shc/binary_sensor.py, proof: ['"smoke_alarm"'], since: '2026.12'}  # the whole system

# Tests
- {integration: deconz, domain: binary_sensor, unique_id: '-in_test_mode$', is: test, source: deconz/binary_sensor.py, proof: ['"in_test_mode"']}

# Rain
- {integration: '*', domain: binary_sensor, translation_key: [rain, rain_sensor, raining], is: rain, source: 'the rows below, whose keys other integrations use too'}
- {integration: homee, domain: binary_sensor, translation_key: rain, is: rain, source: homee/binary_sensor.py}
- {integration: matter, domain: binary_sensor, translation_key: rain, is: rain, source: matter/binary_sensor.py}
- {integration: rachio, domain: binary_sensor, translation_key: rain, is: rain, source: rachio/binary_sensor.py}
- {integration: hydrawise, domain: binary_sensor, translation_key: rain_sensor, is: rain, source: hydrawise/binary_sensor.py}
- {integration: velux, domain: binary_sensor, translation_key: rain_sensor, is: rain, source: velux/binary_sensor.py}
- {integration: homematicip_cloud, domain: binary_sensor, translation_key: raining, is: rain, source: homematicip_cloud/binary_sensor.py}
- {integration: zha, domain: binary_sensor, translation_key: rain_detected, is: rain, source: zha/strings.json}
- {integration: ecowitt, domain: binary_sensor, unique_id: '-srain_piezo$', device_class: moisture, is: rain, source: ecowitt/binary_sensor.py, proof: [RAIN_STATE]}  # the name is from aioecowitt
- {integration: mqtt, domain: binary_sensor, unique_id: '^0x[0-9a-f]{16}_rain_status_', is: rain, source: 'Koenkk/zigbee2mqtt:lib/extension/homeassistant.ts'}
- {integration: homematicip_local, domain: binary_sensor, translation_key: raining, is: rain, source: 'SukramJ/homematicip_local:custom_components/homematicip_local/entity_helpers/descriptions/binary_sensors.py'}
- {integration: tuya_local, domain: binary_sensor, unique_id: '-binary_sensor_(rain|rain_sensor|wind_and_rain)$', device_class: moisture, is: rain, source: 'make-all/tuya-local:custom_components/tuya_local/devices/holman_wx8_irrigation_controller.yaml'}

# Pumps and stuffy air
- {integration: zwave_js, domain: binary_sensor, unique_id: '^\d+\.\d+-113-\d+-.+\.10$', device_class: moisture, is: pump, source: zwave_js/binary_sensor.py, proof: [NOTIFICATION_WATER]}  # the sump pump runs
- {integration: zwave_js, domain: binary_sensor, unique_id: '^\d+\.\d+-113-\d+-(?i:co2 alarm)-', device_class: gas, is: air, source: zwave_js/binary_sensor.py, proof: [NOTIFICATION_CARBON_DIOXIDE]}
- {integration: tuya, domain: binary_sensor, unique_id: '^tuya\..+(co2|voc|pm25|ch2o)_state$', device_class: safety, is: air, source: tuya/binary_sensor.py, proof: ['"co2_state"', '"voc_state"', '"pm25_state"', '"ch2o_state"']}
- {integration: tuya_local, domain: binary_sensor, unique_id: '-binary_sensor_(co2|pm1|pm2_5|pm10|tvoc|formaldehyde)_alarm$', is: air, source: 'make-all/tuya-local:custom_components/tuya_local/devices/bcetasy_18in1_airquality.yaml'}

# Other purposes, and settings
- {integration: zwave_js, domain: binary_sensor, unique_id: '^\d+\.\d+-113-\d+-.+\.[78]$', device_class: moisture, is: other_purpose, source: zwave_js/binary_sensor.py, proof: [NOTIFICATION_WATER]}  # water pressure, water temperature
- {integration: romy, domain: binary_sensor, translation_key: water_tank_present, is: other_purpose, source: romy/binary_sensor.py}
- {integration: point, domain: binary_sensor, unique_id: '-moisture$', device_class: moisture, is: other_purpose, source: point/binary_sensor.py, proof: ['"moisture"']}  # humid air
- {integration: ajax, domain: binary_sensor, translation_key: steam, device_class: moisture, is: other_purpose, source: 'foXaCe/ajax-security-hass:custom_components/ajax/devices/smoke_detector.py'}
- {integration: vicare, domain: binary_sensor, translation_key: valve, is: other_purpose, source: vicare/binary_sensor.py}
- {integration: tesla_fleet, domain: cover, translation_key: charge_state_charge_port_door_open, is: other_purpose, source: tesla_fleet/cover.py}
- {integration: teslemetry, domain: cover, translation_key: charge_state_charge_port_door_open, is: other_purpose, source: teslemetry/cover.py}
- {integration: tessie, domain: cover, translation_key: charge_state_charge_port_door_open, is: other_purpose, source: tessie/cover.py}
- {integration: growatt_server, domain: sensor, translation_key: storage_load_percentage, is: other_purpose, source: growatt_server/sensor/storage.py}
- {integration: tibber, domain: sensor, translation_key: storage_target_state_of_charge, is: setting, source: tibber/sensor.py}

# Battery levels in words, or with no class
- {integration: tuya, domain: sensor, translation_key: battery_state, is: battery, states: [low], source: tuya/sensor.py, proof: ['"battery_state"']}  # the words come from the device
- {integration: overkiz, domain: sensor, translation_key: battery, device_class: enum, is: battery, states: [low, verylow, critical, absence], source: overkiz/sensor.py}
- {integration: switchbot, domain: sensor, translation_key: battery_range, is: battery, states: [low, critical], source: switchbot/sensor.py}  # low reaches above 15%
- {integration: withings, domain: sensor, translation_key: battery, device_class: enum, is: battery, states: [low], source: withings/sensor.py}
- {integration: lg_thinq, domain: sensor, translation_key: battery_level, is: battery, states: [low, warning], source: lg_thinq/sensor.py}  # may also be a number
- {integration: yale_smart_alarm, domain: binary_sensor, translation_key: battery, device_class: problem, is: battery, source: yale_smart_alarm/binary_sensor.py}  # the panel's own battery
- {integration: mqtt, domain: sensor, unique_id: '^0x[0-9a-f]{16}_battery_(state|level)_', is: battery, states: [low], source: 'Koenkk/zigbee-herdsman-converters:src/lib/tuya.ts'}
- {integration: mqtt, domain: binary_sensor, unique_id: '^0x[0-9a-f]{16}_battery_status_', is: battery, source: 'Koenkk/zigbee-herdsman-converters:src/devices/tuya.ts'}
- {integration: kidde, domain: binary_sensor, unique_id: '_low_battery_alarm$', is: battery, source: 'tache/homeassistant-kidde:custom_components/kidde/binary_sensor.py'}

# Stores: the home
- {integration: autarco, domain: sensor, device_class: battery, is: store, source: autarco/sensor.py}
- {integration: enphase_envoy, domain: sensor, device_class: battery, is: store, source: enphase_envoy/sensor.py}
- {integration: fronius, domain: sensor, device_class: battery, is: store, source: fronius/sensor.py}
- {integration: goalzero, domain: sensor, device_class: battery, is: store, source: goalzero/sensor.py}
- {integration: goodwe, domain: sensor, device_class: battery, is: store, source: goodwe/sensor.py}
- {integration: homevolt, domain: sensor, device_class: battery, is: store, source: homevolt/sensor.py}
- {integration: hypontech, domain: sensor, device_class: battery, is: store, source: hypontech/sensor.py}
- {integration: imeon_inverter, domain: sensor, device_class: battery, is: store, source: imeon_inverter/sensor.py}
- {integration: indevolt, domain: sensor, device_class: battery, is: store, source: indevolt/sensor.py}
- {integration: kostal_plenticore, domain: sensor, device_class: battery, is: store, source: kostal_plenticore/sensor.py}
- {integration: powerwall, domain: sensor, device_class: battery, is: store, source: powerwall/sensor.py}
- {integration: sma, domain: sensor, device_class: battery, is: store, source: sma/sensor.py}
- {integration: sofar, domain: sensor, device_class: battery, is: store, source: sofar/sensor.py}
- {integration: solaredge, domain: sensor, device_class: battery, is: store, source: solaredge/sensor.py}
- {integration: solaredge_modbus, domain: sensor, device_class: battery, is: store, source: solaredge_modbus/sensor.py}
- {integration: solarlog, domain: sensor, device_class: battery, is: store, source: solarlog/sensor.py}
- {integration: solax, domain: sensor, device_class: battery, is: store, source: solax/sensor.py}
- {integration: sunsynk, domain: sensor, device_class: battery, is: store, source: sunsynk/sensor.py}
- {integration: victron_ble, domain: sensor, device_class: battery, is: store, source: victron_ble/sensor.py}
- {integration: victron_gx, domain: sensor, device_class: battery, is: store, source: victron_gx/sensor.py}
- {integration: zinvolt, domain: sensor, device_class: battery, is: store, source: zinvolt/sensor.py}
- {integration: growatt_server, domain: sensor, translation_key: [mix_statement_of_charge, tlx_statement_of_charge, storage_battery_percentage], is: store, source: growatt_server/sensor/mix.py}
- {integration: homewizard, domain: sensor, translation_key: state_of_charge_pct, is: store, source: homewizard/sensor.py}
- {integration: tibber, domain: sensor, translation_key: storage_state_of_charge, is: store, source: tibber/sensor.py}
- {integration: tuya, domain: sensor, translation_key: battery_soc, is: store, source: tuya/sensor.py}
- {integration: vicare, domain: sensor, translation_key: ess_state_of_charge, is: store, source: vicare/sensor.py}

# Stores: vehicles
- {integration: ituran, domain: sensor, device_class: battery, is: store, source: ituran/sensor.py}
- {integration: nissan_leaf, domain: sensor, device_class: battery, is: store, source: nissan_leaf/sensor.py}
- {integration: renault, domain: sensor, device_class: battery, is: store, source: renault/sensor.py}
- {integration: specialized_turbo, domain: sensor, device_class: battery, is: store, source: specialized_turbo/sensor.py}
- {integration: tesla_fleet, domain: sensor, device_class: battery, is: store, source: tesla_fleet/sensor.py}
- {integration: teslemetry, domain: sensor, device_class: battery, is: store, source: teslemetry/sensor.py}
- {integration: tessie, domain: sensor, device_class: battery, is: store, source: tessie/sensor.py}
- {integration: volvo, domain: sensor, device_class: battery, is: store, source: volvo/sensor.py}
- {integration: matter, domain: sensor, translation_key: evse_soc, is: store, source: matter/sensor.py}
- {integration: ohme, domain: sensor, translation_key: vehicle_battery, is: store, source: ohme/sensor.py}
- {integration: openevse, domain: sensor, translation_key: vehicle_soc, is: store, source: openevse/sensor.py}
- {integration: subaru, domain: sensor, translation_key: ev_battery_level, is: store, source: subaru/sensor.py}
- {integration: wallbox, domain: sensor, translation_key: state_of_charge, is: store, source: wallbox/sensor.py}

# Stores: UPSes, and robots that charge themselves
- {integration: nut, domain: sensor, translation_key: battery_charge, is: store, source: nut/sensor.py}
- {integration: apcupsd, domain: sensor, device_class: battery, is: store, source: apcupsd/sensor.py}
- {integration: unifi, domain: sensor, translation_key: ups_battery_level, is: store, source: unifi/sensor.py}
- {integration: ecovacs, domain: sensor, device_class: battery, is: store, source: ecovacs/sensor.py}
- {integration: husqvarna_automower, domain: sensor, device_class: battery, is: store, source: husqvarna_automower/sensor.py}
- {integration: husqvarna_automower_ble, domain: sensor, device_class: battery, is: store, source: husqvarna_automower_ble/sensor.py}
- {integration: miele, domain: sensor, device_class: battery, is: store, source: miele/sensor.py}
- {integration: neato, domain: sensor, device_class: battery, is: store, source: neato/sensor.py}
- {integration: roborock, domain: sensor, device_class: battery, is: store, source: roborock/sensor.py}
- {integration: romy, domain: sensor, device_class: battery, is: store, source: romy/sensor.py}
- {integration: roomba, domain: sensor, device_class: battery, is: store, source: roomba/sensor.py}

# Signs of life
- {integration: zwave_js, domain: sensor, translation_key: node_status, is: life, states: [dead], source: zwave_js/sensor.py}
- {integration: esphome, domain: binary_sensor, device_class: connectivity, is: life, states: ['off'], source: esphome/binary_sensor.py, proof: [is_status_binary_sensor]}  # stays available when the device is gone

# Connectivity that is not a sign of life
- {integration: airos, domain: binary_sensor, translation_key: pppoe, device_class: connectivity, is: not_life, source: airos/binary_sensor.py}
- {integration: ambient_station, domain: binary_sensor, translation_key: [relay_1, relay_2, relay_3, relay_4, relay_5, relay_6, relay_7, relay_8, relay_9, relay_10], device_class: connectivity, is: not_life, source: ambient_station/binary_sensor.py}
- {integration: bosch_alarm, domain: binary_sensor, translation_key: panel_fault_phone_line_failure, device_class: connectivity, is: not_life, source: bosch_alarm/binary_sensor.py}
- {integration: compit, domain: binary_sensor, translation_key: ground_heat_exchanger_attached, device_class: connectivity, is: not_life, source: compit/binary_sensor.py}
- {integration: eheimdigital, domain: binary_sensor, translation_key: is_uvc_connected, device_class: connectivity, is: not_life, source: eheimdigital/binary_sensor.py}
- {integration: fritz, domain: binary_sensor, translation_key: is_connected, device_class: connectivity, is: not_life, source: fritz/binary_sensor.py}
- {integration: gardena_bluetooth, domain: binary_sensor, translation_key: [valve_connected_state, sensor_connected_state], device_class: connectivity, is: not_life, source: gardena_bluetooth/binary_sensor.py}
- {integration: goalzero, domain: binary_sensor, translation_key: app_online, device_class: connectivity, is: not_life, source: goalzero/binary_sensor.py}
- {integration: hikvision, domain: binary_sensor, translation_key: net_interface_broken, device_class: connectivity, is: not_life, source: hikvision/binary_sensor.py}
- {integration: huawei_lte, domain: binary_sensor, translation_key: [mobile_connection, wifi_status, '24ghz_wifi_status', '5ghz_wifi_status'], device_class: connectivity, is: not_life, source: huawei_lte/binary_sensor.py}
- {integration: indevolt, domain: binary_sensor, translation_key: meter_connected, device_class: connectivity, is: not_life, source: indevolt/binary_sensor.py}
- {integration: intellifire, domain: binary_sensor, translation_key: [local_connectivity, cloud_connectivity], device_class: connectivity, is: not_life, source: intellifire/binary_sensor.py}
- {integration: iometer, domain: binary_sensor, translation_key: attachment_status, device_class: connectivity, is: not_life, source: iometer/binary_sensor.py}
- {integration: iron_os, domain: binary_sensor, translation_key: tip_connected, device_class: connectivity, is: not_life, source: iron_os/binary_sensor.py}
- {integration: lamarzocco, domain: binary_sensor, translation_key: websocket_connected, device_class: connectivity, is: not_life, source: lamarzocco/binary_sensor.py}
- {integration: litterrobot, domain: binary_sensor, translation_key: hopper_connected, device_class: connectivity, is: not_life, source: litterrobot/binary_sensor.py}
- {integration: mobile_app, domain: binary_sensor, device_class: connectivity, is: not_life, source: mobile_app/binary_sensor.py}  # whatever an app registers, such as its Wi-Fi
- {integration: mullvad, domain: binary_sensor, translation_key: exit_ip, device_class: connectivity, is: not_life, source: mullvad/binary_sensor.py}
- {integration: netgear_lte, domain: binary_sensor, translation_key: [wire_connected, mobile_connected], device_class: connectivity, is: not_life, source: netgear_lte/binary_sensor.py}
- {integration: nextdns, domain: binary_sensor, translation_key: [device_connection_status, device_profile_connection_status], device_class: connectivity, is: not_life, source: nextdns/binary_sensor.py}
- {integration: openevse, domain: binary_sensor, translation_key: mqtt_connected, device_class: connectivity, is: not_life, source: openevse/binary_sensor.py}
- {integration: powerwall, domain: binary_sensor, translation_key: connected_to_tesla, device_class: connectivity, is: not_life, source: powerwall/binary_sensor.py}
- {integration: roborock, domain: binary_sensor, translation_key: [mop_attached, water_box_attached], device_class: connectivity, is: not_life, source: roborock/binary_sensor.py}
- {integration: sensibo, domain: binary_sensor, translation_key: [pure_ac_integration, pure_geo_integration, pure_measure_integration, pure_prime_integration], device_class: connectivity, is: not_life, source: sensibo/binary_sensor.py}
- {integration: sfr_box, domain: binary_sensor, translation_key: [dsl_status, ftth_status, voip_status, wan_status], device_class: connectivity, is: not_life, source: sfr_box/binary_sensor.py}
- {integration: shelly, domain: binary_sensor, translation_key: cloud, device_class: connectivity, is: not_life, source: shelly/binary_sensor.py}
- {integration: smlight, domain: binary_sensor, translation_key: [ethernet, wifi, vpn, internet], device_class: connectivity, is: not_life, source: smlight/binary_sensor.py}
- {integration: snoo, domain: binary_sensor, translation_key: [left_clip, right_clip], device_class: connectivity, is: not_life, source: snoo/binary_sensor.py}
- {integration: tesla_fleet, domain: binary_sensor, translation_key: [state, charge_state_conn_charge_cable], device_class: connectivity, is: not_life, source: tesla_fleet/binary_sensor.py}  # state is off while the car sleeps
- {integration: teslemetry, domain: binary_sensor, translation_key: [state, cellular, wifi, gps_state, charge_state_conn_charge_cable], device_class: connectivity, is: not_life, source: teslemetry/binary_sensor.py}  # state is off while the car sleeps
- {integration: tessie, domain: binary_sensor, translation_key: [state, charge_state_conn_charge_cable], device_class: connectivity, is: not_life, source: tessie/binary_sensor.py}  # state is off while the car sleeps
- {integration: tplink, domain: binary_sensor, translation_key: cloud_connection, device_class: connectivity, is: not_life, source: tplink/binary_sensor.py}
- {integration: tplink_omada, domain: binary_sensor, translation_key: [wan_link, online_detection, lan_status], device_class: connectivity, is: not_life, source: tplink_omada/binary_sensor.py}
- {integration: upnp, domain: binary_sensor, translation_key: wan_status, device_class: connectivity, is: not_life, source: upnp/binary_sensor.py}
- {integration: verisure, domain: binary_sensor, translation_key: ethernet, device_class: connectivity, is: not_life, source: verisure/binary_sensor.py}
- {integration: xiaomi_miio, domain: binary_sensor, translation_key: [water_tank_detached, is_water_box_attached, is_water_box_carriage_attached], device_class: connectivity, is: not_life, source: xiaomi_miio/binary_sensor.py}
- {integration: yoto, domain: binary_sensor, translation_key: [headphones, bluetooth_audio], device_class: connectivity, is: not_life, source: yoto/binary_sensor.py}
- {integration: zinvolt, domain: binary_sensor, translation_key: on_grid, device_class: connectivity, is: not_life, source: zinvolt/binary_sensor.py}
- {integration: axis, domain: binary_sensor, device_class: connectivity, is: not_life, source: axis/binary_sensor.py, proof: ['Input port state']}  # an input
- {integration: cloud, domain: binary_sensor, device_class: connectivity, is: not_life, source: cloud/binary_sensor.py, proof: ['cloud-remote-ui-connectivity']}  # remote access
- {integration: mikrotik, domain: binary_sensor, device_class: connectivity, is: not_life, source: mikrotik/binary_sensor.py, proof: ['"running"']}  # an interface
- {integration: prusalink, domain: binary_sensor, device_class: connectivity, is: not_life, source: prusalink/binary_sensor.py, proof: [printer.status_connect]}  # Prusa's cloud
- {integration: qnap_qsw, domain: binary_sensor, device_class: connectivity, is: not_life, source: qnap_qsw/binary_sensor.py, proof: [QSD_PORTS_STATUS]}  # a port
- {integration: starlink, domain: binary_sensor, device_class: connectivity, is: not_life, source: starlink/binary_sensor.py, proof: ['"connection"']}  # the satellite link
- {integration: toon, domain: binary_sensor, device_class: connectivity, is: not_life, source: toon/binary_sensor.py, proof: [boiler_module_connected]}  # the boiler module

# On battery
- {integration: nut, domain: sensor, translation_key: ups_status, is: ups, words: [OB], source: nut/sensor.py, proof: ['"OB"']}
- {integration: apcupsd, domain: sensor, translation_key: status, is: ups, words: [ONBATT], source: apcupsd/sensor.py, proof: ['key="status"']}  # the word comes from the daemon
- {integration: powerwall, domain: binary_sensor, translation_key: grid_status, is: ups, states: ['off'], source: powerwall/binary_sensor.py}  # no UPS, but the grid is gone
- {integration: yolink, domain: sensor, translation_key: power_failure_alarm, is: ups, states: [alert], source: yolink/sensor.py}  # no UPS, but the mains are gone
