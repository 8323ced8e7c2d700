load_from:
  - python_module:
      module_name: ua_statute_platform.orchestration.definitions
      location_name: ua_statute_platform
