site_name: diarist
site_dir: build/site
strict: true
exclude_docs: "*.py"
hooks: [docs/outside_links.py]

theme:
  name: material
  font: false  # the site makes no request to another host
  features: [navigation.sections]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions: [pymdownx.superfences, pymdownx.highlight, tables]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            force_inspection: true  # the options are spelt out when a function is defined
            docstring_style: numpy
            docstring_options: {warnings: false}
            inherited_members: true
            merge_init_into_class: true
            show_root_heading: true
            show_source: false
            separate_signature: true

nav:
  - index.md
  - Jobs:
      - transcribing.md
      - app.md
      - calls.md
      - annotation.md
      - datasets.md
  - Commands:
      - diarizing.md
      - channels.md
      - known-speakers.md
      - transcripts.md
      - redaction.md
      - statistics.md
      - formats.md
      - scoring.md
      - live.md
      - service.md
      - archives.md
      - models.md
  - Python:
      - python.md
      - reference.md
  - Figures:
      - accuracy.md
      - speed.md
  - Inside:
      - methods.md
      - glossary.md
      - architecture.md
      - training.md
