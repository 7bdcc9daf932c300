# Lightning's other Trainer arguments take a +, as in +trainer.gradient_clip_val=1.
accelerator: auto  # the fastest present; or cpu, gpu
devices: 1
num_nodes: 1
precision: auto  # the fastest on that accelerator; or 32, bf16-mixed, 16-mixed
max_epochs: null  # each model sets its own
check_val_every_n_epoch: 1  # lowered if need be, so that the last epoch is validated
