"""What the terms on a result's page mean. Each opens where it stands."""

TERMS = {
    "Bayes factor": "How many times as likely the data are under one hypothesis as under another. At 5 they are five "
    "times as likely under the first, at 0.2 under the second, and at 1 they do not tell the two apart. It is not the "
    "probability that a hypothesis is true.",
    "unconstrained": "The model that allows the parameters any values. Against it a hypothesis has a ceiling, which "
    "is higher the more it rules out: a < b can reach 2 at most, however clear the data are.",
    "complement": "All that a hypothesis rules out. Against it the Bayes factor has no ceiling. An equality rules out "
    "nearly everything, so its complement is the unconstrained model.",
    "prior probability": "How probable a hypothesis is taken to be before the data. By default all are alike. You can "
    "change that in the options; the Bayes factors stay as they are.",
    "posterior probability": "How probable a hypothesis is after the data, among those listed and given the prior "
    "probabilities. Add a hypothesis, and it changes.",
    "fit": "How well the data agree with a hypothesis: the share of the posterior distribution that satisfies it. "
    "With an equality it is a density, and can exceed 1.",
    "complexity": "How much a hypothesis allows: the share of the prior distribution that satisfies it. A bold "
    "prediction has a small one, and gains more when it comes true. With an equality it is a density.",
    "credible interval": "The range that holds the parameter with the stated probability, given the data, the model "
    "and the prior. Unlike a confidence interval, it may be read just so.",
    "prior": "Which sizes of effect are taken to be plausible before the data. Evidence for an equality or a range "
    "depends on how wide it is, so see “Does the prior matter?”.",
    "numerical error": "How far a Bayes factor may be off through computing alone, as a standard error. It says "
    "nothing about how the result would vary in another sample.",
    "contrast": "The difference, or other sum of parameters, that a constraint is about. For a < b it is b - a.",
    "inclusion": "How much the data change the odds that an effect belongs in the model. It sets the models that have "
    "the effect against those that lack it.",
}
