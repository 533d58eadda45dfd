"""MisGAN (Li, Jiang and Marlin, 2019) as Song applies it: three GANs that learn from incomplete data only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from imputebench.core.arrays import Floats, range_ends
from imputebench.core.errors import InputError
from imputebench.core.recording import Recording
from imputebench.models.base import State, check_count
from imputebench.models.gap_networks.base import BatchSource, GapNetwork, StepFunction
from imputebench.models.song2020 import residuals, temporal, thesis_networks
from imputebench.models.song2020.thesis_critic import Critic
from imputebench.models.song2020.wgan import critic_gradients
from imputebench.training.loop import Losses, adam, full_precision, gradient_step, seeded
from imputebench.training.windows import crossfade

PAIRS = ("data", "mask", "imputation")


@dataclass
class MisGan(GapNetwork):
    """The imputer sees `window` frames; the generators and critics see pieces of `critic_window`.

    `adversarial` weighs the imputer's loss in equation 3.24, and 0 leaves all three GANs out. `reconstruction`
    weighs the error on observed cells that are withheld from the imputer; the thesis has no such term. With it,
    `residual` gives the imputation critic a generator of its own to train, which draws what the imputer's fill
    leaves out, and the critic compares those draws with the withheld cells. Otherwise that critic judges the fill,
    and its `real_side` is the data generator's windows (`generated`), as in the thesis, or the `observed` ones.
    """

    remounting: float = 0.25
    steps: int | None = 1400
    epochs: int = 400
    critic_window: int = 64
    imputer_width: int = 80
    gan_width: int = 48
    latent: int = 16
    adversarial: float = 1.0
    reconstruction: float = 1.0
    withheld_layers: int = 2
    imputer_noise: float = 0.1
    learning_rate: float = 2e-3
    betas: Sequence[float] = (0.0, 0.9)
    imputer_learning_rate: float = 3e-3
    imputer_betas: Sequence[float] = (0.9, 0.99)
    critic_steps: int = 1
    penalty: float = 10.0
    alpha: float = 0.2
    beta: float = 0.1
    tau: float = 0.0
    temperature: float = 0.66
    residual: bool = True
    real_side: str = "generated"

    learns_from_complete_data = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.adversarial, self.reconstruction) < 0 or not (self.adversarial or self.reconstruction):
            raise InputError("model.adversarial and model.reconstruction must be 0 or more, and not both 0.")
        if self.real_side not in ("generated", "observed"):
            raise InputError(f"model.real_side={self.real_side} is unknown. Use generated or observed.")
        if self.critic_window < 1 or self.window % self.critic_window or self.critic_steps < 1:
            raise InputError("model.critic_window must divide model.window, and model.critic_steps be 1 or more.")
        if (self.architecture == "temporal" or self.draws_residuals) and self.critic_window % 8:
            raise InputError(f"model.critic_window={self.critic_window} must be a multiple of 8.")

    @property
    def draws_residuals(self) -> bool:
        return bool(self.residual and self.reconstruction and self.adversarial)

    def build(self, channels: int) -> nn.Module:
        size = (channels, self.critic_window)
        if self.architecture == "song2020":
            parts: dict[str, nn.Module] = {"imputer": thesis_networks.Imputer(channels, self.window)}
            parts |= {f"{pair}_generator": thesis_networks.Generator(self.latent, *size) for pair in PAIRS[:2]}
            parts |= {f"{pair}_critic": Critic(*size) for pair in PAIRS}
        else:
            parts = {"imputer": temporal.Hourglass(channels, self.imputer_width, skips=True)}
            parts |= {f"{pair}_generator": temporal.generator(self.latent, *size, self.gan_width) for pair in PAIRS[:2]}
            parts |= {f"{pair}_critic": temporal.critic(*size, self.gan_width) for pair in PAIRS}
        if self.draws_residuals:
            parts["residual_generator"] = residuals.ResidualGenerator(channels, self.gan_width)
            parts["imputation_critic"] = temporal.critic(residuals.CRITIC_INPUTS, self.critic_window, self.gan_width)
        return nn.ModuleDict(parts)

    def part(self, name: str) -> nn.Module:
        return self.network.get_submodule(name)

    def masked(self, values: Tensor, mask: Tensor) -> Tensor:
        """Equation 3.18."""
        return values * mask + self.tau * (1 - mask)

    def impute(self, values: Tensor, observed: Tensor) -> Tensor:
        """The inner part of equation 3.23: noise stands in for what is missing."""
        noise = self.imputer_noise * torch.randn(values.shape, device=values.device)
        return self.part("imputer")(torch.where(observed, values, noise), observed)

    def generate(self, count: int) -> tuple[Tensor, Tensor]:
        """Complete windows and soft masks, [count, channels, critic_window], from noise."""
        for_data, for_mask = torch.randn(2, count, self.latent, device=self.device)
        masks = torch.sigmoid(self.part("mask_generator")(for_mask) / self.temperature)
        return self.part("data_generator")(for_data), masks

    def samples(self, count: int) -> tuple[Floats, Floats]:
        """Generated windows in physical units and generated masks, each [count, frames, channels]."""
        with torch.no_grad(), seeded(self.runtime.seed):
            data, masks = (batch.mT.cpu().numpy() for batch in self.generate(count))
        return data * self.scaling.deviation + self.scaling.mean, masks

    def sample(self, recording: Recording, count: int) -> Floats:
        """The fill plus drawn residuals. Without those, the imputer's answers to different noise."""
        check_count(count)
        draws = np.repeat(self.restore(recording).values[None], count, axis=0)
        standard, centre = self.scaling.standardise(recording)
        columns, missing = recording.columns(self.scaling.channels), np.isnan(standard)
        fill = draws[0][:, columns]
        filled = np.where(missing, (fill - centre) / self.scaling.deviation, standard).astype(np.float32)
        inputs = [torch.from_numpy(one.T[None]).to(self.device) for one in (filled, ~missing)]
        with torch.no_grad(), seeded(self.runtime.seed):
            for draw in draws:
                if self.draws_residuals:
                    drawn = filled + self.part("residual_generator")(*inputs)[0].T.cpu().numpy()
                else:
                    # Windows do not overlap here: a cross-fade would average two draws.
                    drawn = crossfade(standard, self.window, self.window, self._impute_windows)
                draw[:, columns] = np.where(missing, drawn * self.scaling.deviation + centre, fill)
        return np.clip(draws, *range_ends(recording.values))

    def state(self) -> State:
        return super().state() | {"residual": self.residual}

    def load_state(self, state: State) -> None:
        self.residual = bool(state.get("residual", False))  # format 1 had no such option
        super().load_state(state)

    def prepare(self, batches: BatchSource) -> tuple[Sequence[torch.optim.Optimizer], StepFunction]:
        critics = nn.ModuleList(self.part(f"{pair}_critic") for pair in PAIRS)
        generators = nn.ModuleList(part for name, part in self.network.named_children() if name.endswith("generator"))
        for_critics = adam(critics.parameters(), self.learning_rate, self.betas)
        for_generators = adam(generators.parameters(), self.learning_rate, self.betas)
        for_imputer = adam(self.part("imputer").parameters(), self.imputer_learning_rate, self.imputer_betas)

        def step(index: int, rng: np.random.Generator) -> Losses:
            values, observed = batches.examples.draw(self.batch_size, rng)
            updates_generators = bool(self.adversarial) and (index + 1) % self.critic_steps == 0
            losses: dict[str, Tensor] = {}
            objective = torch.zeros((), device=self.device)
            remounted, shown = batches.remount(values), observed
            if self.reconstruction or self.real_side == "observed":
                shown = observed & batches.gaps.draw_masks(self.batch_size, rng, self.withheld_layers)
            with torch.set_grad_enabled(updates_generators or bool(self.reconstruction)):
                estimate = self.impute(remounted, shown)
            if self.reconstruction:
                losses["loss"] = self.hidden_error(estimate, remounted, observed & ~shown)
                objective = objective + self.reconstruction * losses["loss"]
            if self.adversarial:
                real, mask = self._pieces(values), self._pieces(observed).float()
                with torch.set_grad_enabled(updates_generators):
                    data, masks = self.generate(len(real))
                    if self.draws_residuals:
                        complete, imputed = self._true_and_drawn(remounted, estimate.detach(), observed, shown)
                    elif self.real_side == "observed":
                        complete = self._pieces(self.masked(remounted, observed.float()))
                        imputed = self._pieces(self.masked(torch.where(shown, remounted, estimate), observed.float()))
                    else:
                        # The imputer's windows were remounted, so those that they are compared with must be too.
                        complete = batches.remount(data)
                        imputed = self._pieces(torch.where(observed, remounted, estimate))
                real_and_generated = [
                    (self.masked(real, mask), self.masked(data, masks)),
                    (mask, masks),
                    (complete, imputed),
                ]
                losses |= self._train_critics(critics, for_critics, real_and_generated)
                if updates_generators:
                    critics.requires_grad_(False)
                    objective = objective + self._generators_objective(data, masks, complete, imputed)
                    critics.requires_grad_(True)
            if objective.requires_grad:
                for_generators.zero_grad()
                gradient_step(for_imputer, objective)
                with full_precision():
                    for_generators.step()
            return losses

        return [for_critics, for_generators, for_imputer], step

    def _true_and_drawn(
        self, truth: Tensor, estimate: Tensor, observed: Tensor, shown: Tensor
    ) -> tuple[Tensor, Tensor]:
        filled = torch.where(shown, truth, estimate)
        drawn = self.part("residual_generator")(filled, shown)
        return residuals.critic_inputs(*map(self._pieces, (truth, filled, drawn, observed & ~shown)))

    def _pieces(self, windows: Tensor) -> Tensor:
        return windows.unflatten(2, (-1, self.critic_window)).transpose(1, 2).flatten(0, 1)

    def _train_critics(
        self,
        critics: nn.ModuleList,
        optimiser: torch.optim.Optimizer,
        real_and_generated: Sequence[tuple[Tensor, Tensor]],
    ) -> dict[str, Tensor]:
        """One step up the critics' objectives (equations 3.20, 3.19 and 3.24). Returns their Wasserstein estimates."""
        optimiser.zero_grad()
        distances = {}
        for pair, critic, (real, generated) in zip(PAIRS, critics, real_and_generated, strict=True):
            distances[f"{pair}_critic"] = critic_gradients(critic, real, generated, self.penalty)
        with full_precision():
            optimiser.step()
        return distances

    def _generators_objective(self, data: Tensor, masks: Tensor, complete: Tensor, imputed: Tensor) -> Tensor:
        """One sum whose gradients are those of all three objectives that follow equation 3.24."""
        # The data critic's gradient reaches the data generator in full, and the mask generator scaled by alpha.
        damped_masks = torch.lerp(masks.detach(), masks, self.alpha)
        data_loss = -self.part("data_critic")(self.masked(data, damped_masks)).mean()
        mask_loss = -self.part("mask_critic")(masks).mean()
        on_data, on_imputed = self.part("imputation_critic")(torch.cat([complete, imputed])).chunk(2)
        return data_loss + mask_loss + self.beta * on_data.mean() - self.adversarial * on_imputed.mean()
