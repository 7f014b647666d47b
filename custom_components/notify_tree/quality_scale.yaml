# A checklist only: Home Assistant gives custom integrations no tier.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: done
    comment: Only the outcome of an SMS or a call is polled, with a back-off and an end.
  brands: done
  common-modules: done
  config-flow-test-coverage: done
  config-flow:
    status: todo
    comment: The broker's and the cluster's settings, and a few options, are YAML only.
  dependency-transparency: done
  docs-actions: done
  docs-conditions:
    status: exempt
    comment: There are no conditions.
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers: done
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data: done
  test-before-configure:
    status: done
    comment: A channel's form tries the connection and the credentials.
  test-before-setup:
    status: exempt
    comment: >-
      One provider that is down must not stop the others, so set-up checks only the
      database. A channel's failure shows on its problem sensor.
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable: done
  integration-owner:
    status: todo
    comment: The manifest names no code owner.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow:
    status: exempt
    comment: >-
      Credentials belong to a channel, and subentries have no such flow. Refused
      credentials raise a Repair, and are mended by editing the channel.
  test-coverage:
    status: todo
    comment: CI enforces 95% of all lines. Some modules are below that.

  # Gold
  devices: done
  diagnostics: done
  discovery-update-info:
    status: exempt
    comment: There is nothing on the network to discover.
  discovery:
    status: exempt
    comment: There is nothing on the network to discover.
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices:
    status: exempt
    comment: It supports services, which the page on channels lists.
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices:
    status: done
    comment: There is one device. Its entities follow the configuration and the people.
  entity-category: done
  entity-device-class: done
  entity-disabled-by-default: done
  entity-translations: done
  exception-translations:
    status: done
    comment: The cause inside an action's error stays English, since programs read it.
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices:
    status: done
    comment: An entity is removed with its channel, person, rule, alert or site.

  # Platinum
  async-dependency: done
  inject-websession: done
  strict-typing: done
