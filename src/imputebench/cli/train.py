"""`imputebench train`."""

from imputebench.datasets.catalogue import DATASETS
from imputebench.models.catalogue import MODELS

HELP = f"""\
usage: imputebench train [-m] [KEY=VALUE ...]

Fit a model, score it on unseen subjects, and leave a run folder with a report and plots.
The same command resumes a run that was stopped, and skips one that is done.

  data=            {" ".join(DATASETS)}
  data.path=       the dataset's folder (data/<dataset>); data=folder takes any files that `inspect` reads
  data.quantities= all, or some such as [acceleration,angular_velocity]
  model=           gaps:  {" ".join(MODELS["gaps"])}
                   noise: {" ".join(MODELS["noise"])}
  mask=            block sensor packets blackout point subsequence recorded
                   for inertial sensors: awinda in_turn; for optical markers: markers cluster occlusions
  mask_len=        frames in a gap (32)
  representation=  quaternion euler axis_angle matrix sixd expmap
  noise=           rotation noise, as a share of 360 degrees (0.055)
  noise_kind=      uniform gaussian correlated few_joints spikes missing
                   as trackers have it: smoothed bursts root positions flips held zeroed recorded
  budget=          standard (5 min on two cores, at most), quick (30 s), thesis
  experiment=      song2020 or delacruz2020: a thesis's own settings
                   tuned_saits tuned_brits tuned_transformer: the strongest PyPOTS baselines
  metric=          further scores: draws, inertial, or your own; several as metric=a,b
  folds=           cross-validation by subject: a number of folds, or loo to leave one out
  fold=            only that fold, counted from 0; a sweep over it gives each fold a job of its own
  seed=            (0)
  device=          auto cpu cuda cuda:N
  precision=       auto float32 bfloat16: of training with experiment=song2020
  out=             the folder that run folders are made in (outputs)
  force=true       redo a run that is done
  score_train=true score the training subjects too
  tensorboard=true write training curves to <out>/tensorboard

  -m               sweep over comma-separated values; add hydra/launcher=joblib to use every core
  --cfg job        print every setting, the model's own included, and stop
  --config-dir DIR a folder with your own model/, data/, mask/ or metric/<name>.yaml

The defaults are data=simulated_walk model=misgan, and the first value of each other list.

examples:
  imputebench train data=hugadb model=misgan mask_len=32
  imputebench train -m model=mean,hmm,conv_ae mask_len=8,16,32 seed=0,1,2
  imputebench train -m data=folder data.path=my_lab model=linear,conv_ae folds=5"""


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(HELP)
        return 0
    from imputebench.cli.sweeps import run_jobs
    from imputebench.runs.jobs import train_job

    return run_jobs(train_job, "config", arguments)
