# @package _global_
# Sends each job to SLURM. One that times out or is preempted is queued again, and resumes.
defaults:
  - override /hydra/launcher: submitit_slurm

hydra:
  launcher:
    name: ferlab
    timeout_min: 240
    max_num_timeout: 20
    cpus_per_task: 4
    mem_gb: 16
    nodes: ${trainer.num_nodes}
    tasks_per_node: ${trainer.devices}
