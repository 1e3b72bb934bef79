"""Record the measurement that Table 1 opens on. Run it while nothing else runs."""

import torch

from attnlab.devices import hardware
from attnlab.experiments.cost_record import CostRecord
from attnlab.experiments.layer_costs import KINDS
from attnlab.topics.cost.view import Measurement
from attnlab.training.fast.allocator import keep_freed_memory

torch.set_num_threads(1)
keep_freed_memory()  # or page faults would set in at one size, and bend the slopes
growths = {kind: Measurement("cpu", longest=8192).growth(kind) for kind in KINDS}
CostRecord("python benchmarks/record_costs.py", hardware(torch.device("cpu")), growths).write()
print({kind: round(each.slope(each.seconds) or 0, 2) for kind, each in growths.items()})
