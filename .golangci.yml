version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        engine:
          files: ["**/engine/**"]
          deny:
            - { pkg: charm.land, desc: the engine knows no terminal }
            - { pkg: github.com/charmbracelet, desc: the engine knows no terminal }
            - { pkg: github.com/guptarohit/asciigraph, desc: the engine knows no terminal }
            - { pkg: descent/tui, desc: imports run from tui to engine }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
