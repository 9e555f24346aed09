site_name: cogmodel
strict: true
# Pages keep the paths that they have in docs/, so that an <img> finds its file in both.
use_directory_urls: false
hooks: [tools/site.py]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # Readers' browsers ask no other server for anything.
  palette: {primary: blue grey}
  features: [navigation.tabs, navigation.sections, navigation.footer, content.code.copy]
extra: {generator: false}
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that GitHub makes.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
