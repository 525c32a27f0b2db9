site_name: diarist
site_dir: build/site
strict: true
exclude_docs: "*.py"
hooks: [docs/outside_links.py, docs/api_reference.py]

theme:
  name: readthedocs
  highlightjs: false  # the site makes no request to another host

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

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
