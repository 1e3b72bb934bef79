"""One real training step, on one piece, on a copy of the model."""

import torch

from attnlab.subjects.loading import in_pytorch
from attnlab.subjects.subject import Subject
from attnlab.topics.play.journey import Journey
from attnlab.topics.play.learning import TrainingStep
from attnlab.trace import Site

MOST_HALVINGS = 8


def training_step(model: Subject, journey: Journey, column: int) -> TrainingStep:
    """Gradient descent on −ln p(right piece), at the rate that would halve that loss if the gradient held."""
    private, inputs = in_pytorch(model).private_copy(), Site(journey.stack, None, None, "embedding")
    parameters = list(private.network.requires_grad_().parameters())
    row, right = column - len(journey.row), journey.id_at(column)
    with torch.enable_grad():
        logits = private.forward(journey.trace, probe := private.probe([inputs]))
        loss = -logits[0, row].log_softmax(dim=0)[right]
        at_input, *gradients = torch.autograd.grad(loss, [probe.recorded[inputs], *parameters], materialize_grads=True)
    with torch.no_grad():
        rate = float(0.5 * loss / torch.nn.utils.get_total_norm(gradients).square().clamp(min=1e-12))
        torch._foreach_add_(parameters, gradients, alpha=-rate)
        for _halving in range(MOST_HALVINGS):
            after = private.forward(journey.trace, private.probe())[0, row].log_softmax(dim=0)
            if -after[right] <= loss:
                break
            rate /= 2  # it overshot, so go half of the way back
            torch._foreach_add_(parameters, gradients, alpha=rate)
    sizes = at_input[0].norm(dim=-1)
    blame = (sizes / sizes.sum().clamp(min=1e-30)).cpu().numpy()
    return TrainingStep(after.exp().cpu().numpy(), blame, rate, sum(each.numel() for each in parameters))
