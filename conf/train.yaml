defaults:
  - _self_
  - shared/hydra
  - data: fer2013
  - trainer: default
  - model: fast_cnn
  - experiment: null
  - callbacks: null
  - logger: null
  - launcher: null
  - search: null

seed: 0
fold: null  # 0 to 4. By default the data's own splits, or fold 0 if it has none.
data_dir: ${oc.env:FER_DATA_DIR,data}
output_dir: outputs
resume: null  # a run folder to carry on in place
init_from: null  # a run folder whose weights start this run
teacher: null  # a run folder, an ensemble's, or a list of them, whose answers this run learns too
rerun: false  # in a sweep, train anew the jobs that an earlier sweep finished or began
trust: []  # classes from outside ferlab that a resumed run or a teacher may import

hydra:
  callbacks:
    summary:
      _target_: fer.cli.sweep.SweepSummary
  help:
    template: |
      Train one model, or with -m a sweep over comma-separated values.

        fer train model=resnet_mini fold=2
        fer train -m model=mlc,mlp fold=0,1,2,3,4
        fer train resume=outputs/RUN_FOLDER

      Choose from these groups, as in model=mlp:

      ${choices:model,data,experiment,callbacks,logger,launcher,search}

      Override any of these settings, as in trainer.max_epochs=5.
      `fer train model=mlp --help` lists those of another model.

      ${settings:}
