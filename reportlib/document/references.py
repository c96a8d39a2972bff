"""The works that a methods paragraph may cite, numbered in the order of citation."""

REFERENCES = {
    "bonett": "Bonett DG, Price RM. Adjusted Wald confidence interval for a difference of binomial proportions based "
    "on paired data. J Educ Behav Stat. 2012;37(4):479–488.",
    "brier": "Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather Rev. 1950;78(1):1–3.",
    "clopper": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in the case of the "
    "binomial. Biometrika. 1934;26(4):404–413.",
    "cox": "Cox DR. Two further applications of a model for binary regression. Biometrika. 1958;45(3–4):562–565.",
    "davison": "Davison AC, Hinkley DV. Saddlepoint approximations in resampling methods. Biometrika. "
    "1988;75(3):417–431.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics. 1988;44(3):837–845.",
    "el-yaniv": "El-Yaniv R, Wiener Y. On the foundations of noise-free selective classification. J Mach Learn Res. "
    "2010;11:1605–1641.",
    "donner": "Donner A, Zou GY. Closed-form confidence intervals for functions of the normal mean and standard "
    "deviation. Stat Methods Med Res. 2012;21(4):347–359.",
    "fawcett": "Fawcett T. An introduction to ROC analysis. Pattern Recognit Lett. 2006;27(8):861–874.",
    "fayyad": "Fayyad UM, Irani KB. Multi-interval discretization of continuous-valued attributes for classification "
    "learning. In: Proceedings of the 13th International Joint Conference on Artificial Intelligence; 1993.",
    "guo": "Guo C, Pleiss G, Sun Y, Weinberger KQ. On calibration of modern neural networks. In: Proceedings of the "
    "34th International Conference on Machine Learning; 2017. p. 1321–1330.",
    "hand": "Hand DJ, Till RJ. A simple generalisation of the area under the ROC curve for multiple class "
    "classification problems. Mach Learn. 2001;45(2):171–186.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat. 1979;6(2):65–70.",
    "hsu": "Hsu JC. Constrained simultaneous confidence intervals for multiple comparisons with the best. Ann Stat. "
    "1984;12(3):1136–1144.",
    "janes": "Janes H, Pepe MS. Adjusting for covariate effects on classification accuracy using the "
    "covariate-adjusted receiver operating characteristic curve. Biometrika. 2009;96(2):371–382.",
    "korn": "Korn EL, Graubard BI. Confidence intervals for proportions with small expected number of positive "
    "counts estimated from survey data. Surv Methodol. 1998;24(2):193–201.",
    "mantel": "Mantel N, Haenszel W. Statistical aspects of the analysis of data from retrospective studies of "
    "disease. J Natl Cancer Inst. 1959;22(4):719–748.",
    "mcclish": "McClish DK. Analyzing a portion of the ROC curve. Med Decis Making. 1989;9(3):190–195.",
    "mcnemar": "McNemar Q. Note on the sampling error of the difference between correlated proportions or "
    "percentages. Psychometrika. 1947;12(2):153–157.",
    "newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the Mann-Whitney statistic. "
    "Part 2: asymptotic methods and evaluation. Stat Med. 2006;25(4):559–573.",
    "obuchowski": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics. 1997;53(2):567–578.",
    "schuetz": "Schuetz GM, Schlattmann P, Dewey M. Use of 3×2 tables with an intention to diagnose approach to assess "
    "clinical performance of diagnostic tests: meta-analytical evaluation of coronary CT angiography studies. BMJ. "
    "2012;345:e6717.",
    "simel": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size estimation for "
    "diagnostic test studies. J Clin Epidemiol. 1991;44(8):763–770.",
    "vickers": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
    "Med Decis Making. 2006;26(6):565–574.",
    "webb": "Webb GI. Layered critical values: a powerful direct-adjustment approach to discovering significant "
    "patterns. Mach Learn. 2008;71(2–3):307–323.",
    "welch": "Welch BL. The generalization of ‘Student’s’ problem when several different population variances are "
    "involved. Biometrika. 1947;34(1–2):28–35.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. J Am Stat Assoc. "
    "1927;22(158):209–212.",
    "yurdakul": "Yurdakul B, Naranjo J. Statistical properties of the population stability index. J Risk Model "
    "Valid. 2020;14(4):89–100.",
    "zou": "Zou GY, Donner A. Construction of confidence limits about effect measures: a general approach. Stat Med. "
    "2008;27(10):1693–1702.",
}


class Citations:
    """Call it with a work's key for its mark, such as [2]."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, key: str) -> str:
        return f"[{self._numbers.setdefault(key, len(self._numbers) + 1)}]"

    def references(self) -> list[str]:
        """The works cited so far, in the order of their numbers."""
        return [REFERENCES[key] for key in self._numbers]
