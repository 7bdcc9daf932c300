defaults:
  - _self_
  - shared/hydra
  - ensemble: weighted
  - data: null  # another data set to test the runs on

output_dir: outputs
members: []  # models by name, or run folders. By default every finished run.
test_on: []  # data sets or folders, for a table of what each model was trained on by what it is tested on
data_dir: null  # where the data lies now, if it has moved since training
trust: []  # classes from outside ferlab that the audit and Grad-CAM may import

report:
  full: true  # false: only the tables, which need no data or checkpoint
  shipped: true  # a row for the shipped model, untrained, on data of faces
  models: 10  # that get errors, curves, calibration and heat maps
  mistakes: 8  # in each model's gallery
  gradcam_faces: 70  # on which the maps are measured; 0: no Grad-CAM
  layers: {}  # Grad-CAM's layer for a model or a backbone, as in +report.layers.vgg16_imagenet=backbone.22

hydra:
  help:
    template: |
      Compare the finished runs under output_dir, build ensembles and write a report.

        fer evaluate
        fer evaluate ensemble=subsets members=[mlc,mlp]
        fer evaluate data=folder data.path=other_pictures
        fer evaluate test_on=[fer2013,rafdb,sfew_faces]

      Choose from these groups. data= tests the runs on another data set.

      ${choices:ensemble,data}

      Override any of these settings, as in report.mistakes=20.

      ${settings:}
