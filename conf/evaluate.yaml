defaults:
  - _self_
  - shared/hydra
  - ensemble: weighted

output_dir: outputs
members: []  # models by name, or run folders. By default every finished run.

hydra:
  help:
    template: |
      Compare the finished runs under output_dir, build ensembles and write a report.

        fer evaluate
        fer evaluate ensemble=subsets members=[mlc,mlp]

      ensemble= is weighted, average, subsets or none. Override any of these settings:

      $CONFIG
