"""Record the measurement that Table 1 opens on. Run it while nothing else runs."""

import torch

from attnlab.devices import hardware
from attnlab.experiments.cost_record import CostRecord
from attnlab.topics.cost.view import measure
from attnlab.training.fast.allocator import keep_freed_memory
from attnlab.views.work import Work

torch.set_num_threads(1)
keep_freed_memory()  # or page faults would set in at one size, and bend the slopes
growths = measure(Work(), torch.device("cpu"), 8192, lambda _share: None)
CostRecord("python benchmarks/record_costs.py", hardware(torch.device("cpu")), growths).write()
print({kind: round(each.slope(each.seconds) or 0, 2) for kind, each in growths.items()})
