"""The published works that Methods may cite. Check a new one against a record of it, and give no DOI from memory."""

from typing import NamedTuple


class Article(NamedTuple):
    authors: str  # such as: Vickers AJ, Elkin EB
    title: str
    journal: str  # as the National Library of Medicine abbreviates it
    year: int
    volume: int
    issue: str
    pages: str
    doi: str = ""


class ConferencePaper(NamedTuple):
    authors: str
    title: str
    proceedings: str
    year: int
    pages: str
    doi: str = ""


class Book(NamedTuple):
    authors: str
    title: str
    place: str
    publisher: str
    year: int
    edition: str = ""
    doi: str = ""


Work = Article | ConferencePaper | Book

# A key is part of the work's key in references.bib, which manuscripts cite. So it must not change.
WORKS: dict[str, Work] = {
    "austin2019": Article(
        "Austin PC, Steyerberg EW",
        "The Integrated Calibration Index (ICI) and related metrics for quantifying the calibration of logistic "
        "regression models",
        "Stat Med", 2019, 38, "21", "4051–4065", "10.1002/sim.8281",
    ),
    "bonett2012": Article(
        "Bonett DG, Price RM",
        "Adjusted Wald confidence interval for a difference of binomial proportions based on paired data",
        "J Educ Behav Stat", 2012, 37, "4", "479–488", "10.3102/1076998611411915",
    ),
    "brier1950": Article(
        "Brier GW",
        "Verification of forecasts expressed in terms of probability",
        "Mon Weather Rev", 1950, 78, "1", "1–3",  # its DOI has < and >, which LaTeX misprints
    ),
    "campbell2007": Article(
        "Campbell I",
        "Chi-squared and Fisher–Irwin tests of two-by-two tables with small sample recommendations",
        "Stat Med", 2007, 26, "19", "3661–3675", "10.1002/sim.2832",
    ),
    "clopper1934": Article(
        "Clopper CJ, Pearson ES",
        "The use of confidence or fiducial limits illustrated in the case of the binomial",
        "Biometrika", 1934, 26, "4", "404–413", "10.1093/biomet/26.4.404",
    ),
    "cox1958": Article(
        "Cox DR",
        "Two further applications of a model for binary regression",
        "Biometrika", 1958, 45, "3–4", "562–565", "10.1093/biomet/45.3-4.562",
    ),
    "davison1988": Article(
        "Davison AC, Hinkley DV",
        "Saddlepoint approximations in resampling methods",
        "Biometrika", 1988, 75, "", "417–431",
    ),
    "delong1988": Article(
        "DeLong ER, DeLong DM, Clarke-Pearson DL",
        "Comparing the areas under two or more correlated receiver operating characteristic curves: a nonparametric "
        "approach",
        "Biometrics", 1988, 44, "3", "837–845", "10.2307/2531595",
    ),
    "donner2012": Article(
        "Donner A, Zou GY",
        "Closed-form confidence intervals for functions of the normal mean and standard deviation",
        "Stat Methods Med Res", 2012, 21, "4", "347–359",
    ),
    "ecb2019": Book(
        "European Central Bank",
        "Instructions for reporting the validation results of internal models: IRB Pillar I models for credit risk",
        "Frankfurt am Main", "European Central Bank", 2019,
    ),
    "efron1993": Book(
        "Efron B, Tibshirani RJ",
        "An introduction to the bootstrap",
        "New York", "Chapman & Hall", 1993, doi="10.1007/978-1-4899-4541-9",
    ),
    "elyaniv2010": Article(
        "El-Yaniv R, Wiener Y",
        "On the foundations of noise-free selective classification",
        "J Mach Learn Res", 2010, 11, "", "1605–1641",
    ),
    "fawcett2006": Article(
        "Fawcett T",
        "An introduction to ROC analysis",
        "Pattern Recognit Lett", 2006, 27, "8", "861–874", "10.1016/j.patrec.2005.10.010",
    ),
    "fayyad1993": ConferencePaper(
        "Fayyad UM, Irani KB",
        "Multi-interval discretization of continuous-valued attributes for classification learning",
        "Proceedings of the 13th International Joint Conference on Artificial Intelligence", 1993, "1022–1027",
    ),
    "guo2017": ConferencePaper(
        "Guo C, Pleiss G, Sun Y, Weinberger KQ",
        "On calibration of modern neural networks",
        "Proceedings of the 34th International Conference on Machine Learning", 2017, "1321–1330",
    ),
    "hand2001": Article(
        "Hand DJ, Till RJ",
        "A simple generalisation of the area under the ROC curve for multiple class classification problems",
        "Mach Learn", 2001, 45, "2", "171–186", "10.1023/A:1010920819831",
    ),
    "harrell2015": Book(
        "Harrell FE",
        "Regression modeling strategies",
        "Cham", "Springer", 2015, edition="2nd", doi="10.1007/978-3-319-19425-7",
    ),
    "hartung2001": Article(
        "Hartung J, Knapp G",
        "On tests of the overall treatment effect in meta-analysis with normally distributed responses",
        "Stat Med", 2001, 20, "12", "1771–1782", "10.1002/sim.791",
    ),
    "higgins2009": Article(
        "Higgins JPT, Thompson SG, Spiegelhalter DJ",
        "A re-evaluation of random-effects meta-analysis",
        "J R Stat Soc Ser A Stat Soc", 2009, 172, "1", "137–159", "10.1111/j.1467-985X.2008.00552.x",
    ),
    "hilgers1991": Article(
        "Hilgers RA",
        "Distribution-free confidence bounds for ROC curves",
        "Methods Inf Med", 1991, 30, "2", "96–101", "10.1055/s-0038-1634822",
    ),
    "hillis2007": Article(
        "Hillis SL",
        "A comparison of denominator degrees of freedom methods for multiple observer ROC analysis",
        "Stat Med", 2007, 26, "3", "596–619", "10.1002/sim.2532",
    ),
    "holm1979": Article(
        "Holm S",
        "A simple sequentially rejective multiple test procedure",
        "Scand J Stat", 1979, 6, "2", "65–70",
    ),
    "hsu1984": Article(
        "Hsu JC",
        "Constrained simultaneous confidence intervals for multiple comparisons with the best",
        "Ann Stat", 1984, 12, "3", "1136–1144", "10.1214/aos/1176346732",
    ),
    "janes2009": Article(
        "Janes H, Pepe MS",
        "Adjusting for covariate effects on classification accuracy using the covariate-adjusted receiver operating "
        "characteristic curve",
        "Biometrika", 2009, 96, "2", "371–382", "10.1093/biomet/asp002",
    ),
    "korn1998": Article(
        "Korn EL, Graubard BI",
        "Confidence intervals for proportions with small expected number of positive counts estimated from survey data",
        "Surv Methodol", 1998, 24, "2", "193–201",
    ),
    "mantel1959": Article(
        "Mantel N, Haenszel W",
        "Statistical aspects of the analysis of data from retrospective studies of disease",
        "J Natl Cancer Inst", 1959, 22, "4", "719–748", "10.1093/jnci/22.4.719",
    ),
    "krippendorff2004": Article(
        "Krippendorff K",
        "Reliability in content analysis: some common misconceptions and recommendations",
        "Hum Commun Res", 2004, 30, "3", "411–433",
    ),
    "lang2014": Article(
        "Lang Z, Reiczigel J",
        "Confidence limits for prevalence of disease adjusted for estimated sensitivity and specificity",
        "Prev Vet Med", 2014, 113, "1", "13–22", "10.1016/j.prevetmed.2013.09.015",
    ),
    "mcclish1989": Article(
        "McClish DK",
        "Analyzing a portion of the ROC curve",
        "Med Decis Making", 1989, 9, "3", "190–195", "10.1177/0272989X8900900307",
    ),
    "mcnemar1947": Article(
        "McNemar Q",
        "Note on the sampling error of the difference between correlated proportions or percentages",
        "Psychometrika", 1947, 12, "2", "153–157", "10.1007/BF02295996",
    ),
    "newcombe2006": Article(
        "Newcombe RG",
        "Confidence intervals for an effect size measure based on the Mann-Whitney statistic. Part 2: asymptotic "
        "methods and evaluation",
        "Stat Med", 2006, 25, "4", "559–573", "10.1002/sim.2324",
    ),
    "obuchowski1995": Article(
        "Obuchowski NA, Rockette HE",
        "Hypothesis testing of diagnostic accuracy for multiple readers and multiple tests: an ANOVA approach with "
        "dependent observations",
        "Commun Stat Simul Comput", 1995, 24, "2", "285–308",
    ),
    "obuchowski1997": Article(
        "Obuchowski NA",
        "Nonparametric analysis of clustered ROC curve data",
        "Biometrics", 1997, 53, "2", "567–578", "10.2307/2533958",
    ),
    "rogan1978": Article(
        "Rogan WJ, Gladen B",
        "Estimating prevalence from the results of a screening test",
        "Am J Epidemiol", 1978, 107, "1", "71–76", "10.1093/oxfordjournals.aje.a112510",
    ),
    "schuetz2012": Article(
        "Schuetz GM, Schlattmann P, Dewey M",
        "Use of 3×2 tables with an intention to diagnose approach to assess clinical performance of diagnostic tests: "
        "meta-analytical evaluation of coronary CT angiography studies",
        "BMJ", 2012, 345, "", "e6717", "10.1136/bmj.e6717",
    ),
    "simel1991": Article(
        "Simel DL, Samsa GP, Matchar DB",
        "Likelihood ratios with confidence: sample size estimation for diagnostic test studies",
        "J Clin Epidemiol", 1991, 44, "8", "763–770", "10.1016/0895-4356(91)90128-V",
    ),
    "snell2018": Article(
        "Snell KIE, Ensor J, Debray TPA, Moons KGM, Riley RD",
        "Meta-analysis of prediction model performance across multiple studies: which scale helps ensure "
        "between-study normality for the C-statistic and calibration measures?",
        "Stat Methods Med Res", 2018, 27, "11", "3505–3522", "10.1177/0962280217705678",
    ),
    "uno2007": Article(
        "Uno H, Cai T, Tian L, Wei LJ",
        "Evaluating prediction rules for t-year survivors with censored regression models",
        "J Am Stat Assoc", 2007, 102, "478", "527–537", "10.1198/016214507000000149",
    ),
    "vickers2006": Article(
        "Vickers AJ, Elkin EB",
        "Decision curve analysis: a novel method for evaluating prediction models",
        "Med Decis Making", 2006, 26, "6", "565–574", "10.1177/0272989X06295361",
    ),
    "vanklaveren2016": Article(
        "van Klaveren D, Gönen M, Steyerberg EW, Vergouwe Y",
        "A new concordance measure for risk prediction models in external validation settings",
        "Stat Med", 2016, 35, "23", "4136–4152", "10.1002/sim.6997",
    ),
    "webb2008": Article(
        "Webb GI",
        "Layered critical values: a powerful direct-adjustment approach to discovering significant patterns",
        "Mach Learn", 2008, 71, "2–3", "307–323",
    ),
    "welch1947": Article(
        "Welch BL",
        "The generalization of ‘Student’s’ problem when several different population variances are involved",
        "Biometrika", 1947, 34, "1–2", "28–35", "10.1093/biomet/34.1-2.28",
    ),
    "wilson1927": Article(
        "Wilson EB",
        "Probable inference, the law of succession, and statistical inference",
        "J Am Stat Assoc", 1927, 22, "158", "209–212", "10.1080/01621459.1927.10502953",
    ),
    "yurdakul2020": Article(
        "Yurdakul B, Naranjo J",
        "Statistical properties of the population stability index",
        "J Risk Model Valid", 2020, 14, "4", "89–100", "10.21314/JRMV.2020.227",
    ),
    "zou2008": Article(
        "Zou GY, Donner A",
        "Construction of confidence limits about effect measures: a general approach",
        "Stat Med", 2008, 27, "10", "1693–1702", "10.1002/sim.3095",
    ),
}  # fmt: skip
