"""The parts of docstrings that several estimators share, and the decorator that fills them in."""

import re
import textwrap

PLACEHOLDER = re.compile(r"^( *)\{(\w+)\}$", re.MULTILINE)

NOTATION = {
    "scatters": """
        S_b, S_w and S_t = S_b + S_w are the between-class, within-class and total scatter.
        """,
    "kernel_scatters": """
        S_b, S_w and S_t = S_b + S_w are the between-class, within-class and total scatter in the kernel's
        feature space.
        """,
}

PARAMETERS = {
    "n_components": """
        n_components : int, default=None
            The most components to keep. None means one fewer than there are classes. Fewer are given
            where the data has fewer.
        """,
    "n_components_unsupervised": """
        n_components : int, default=None
            The most components to keep. None means 100. Fewer are given where the data has fewer.
        """,
    "ridge": """
        ridge : float or "auto", default="auto"
            The regularisation r, as a share of the total variance: r = ridge * tr(S_t). With `balanced`
            it counts in classes, r = ridge * tr(S_t) / n_classes, and so fades as classes are added.
            "auto" chooses it by leave-one-out on up to 700 training samples.
        """,
    "output": """
        output : {"weighted", "mahalanobis", "plain"}, default="weighted"
            How the components are scaled. "mahalanobis" whitens S_w + whiten_between S_b + r I in them,
            so that Euclidean distance between templates is a Mahalanobis distance. "weighted" then shrinks
            each by the root of its between-class share, so that a weak component adds little noise to a
            distance. "plain" leaves them as the eigenproblem gives them.
        whiten_between : float, default=1
            The weight of S_b in the scatter that the output whitens. 1 whitens S_t. A value near 0 whitens
            S_w as classical LDA does, which stretches the directions that separate the classes best. It
            does not change the subspace, and has no effect on the "plain" output.
        """,
    "balanced": """
        balanced : bool, default=False
            Whether every class weighs alike in the mean and the scatters, however many samples it has.
            Otherwise every sample weighs alike, as it always does when automatic choices are made.
        """,
    "linear_scaling": """
        scaling : {"auto", "none", "features"}, default="auto"
            "features" standardises each feature first. "auto" chooses by leave-one-out.
        """,
    "kernel": """
        kernel : str or callable, default="gaussian"
            One of these, or a function of two matrices of samples that returns their Gram matrix::

                "gaussian" or "rbf"       exp(-gamma |x - z|^2)
                "linear"                  x.z
                "polynomial" or "poly"    (gamma x.z + coef0)^degree
                "sigmoid"                 tanh(gamma x.z + coef0)
                "precomputed"             X holds the kernel's values against the training samples

            An unfitted `ManifoldAdaptiveKernel` is fitted on the training data first.
        """,
    "width": """
        width : float, "auto" or "mean-distance", default="auto"
            Sizes the kernel to the data: gamma = 1 / (width * the mean squared distance between samples).
            "auto" chooses it by leave-one-out, and is 4 without labels. "mean-distance" gives a Gaussian
            kernel the mean distance between samples as its sigma, whatever `gamma` is.
        gamma : float, default=None
            The kernel's coefficient. If given, it takes the place of `width`, and "auto" scales nothing.
        """,
    "degree_and_coef0": """
        degree : float, default=2
            The power of the polynomial kernel. A fractional power keeps the sign of a negative base.
        coef0 : float, default=1
            The constant term of the polynomial and sigmoid kernels.
        """,
    "kernel_scaling": """
        scaling : {"auto", "none", "features", "samples"}, default="auto"
            What is standardised before the kernel: nothing, each feature, or each sample. "auto" chooses
            by leave-one-out, and is "none" without labels.
        """,
    "n_landmarks": """
        n_landmarks : int, "auto" or None, default="auto"
            The number of landmarks of a Nystrom approximation, which bounds time and memory. "auto" is
            exact up to 5,000 samples, and takes 2,000 to 4,000 landmarks above that. None is always exact.
        """,
    "manifold_graph": """
        beta : float, default=0.1
            The weight of the roughness J.
        n_neighbors : int, default=5
            The number of neighbours of each sample in the graph of J.
        graph : {"consistent", "knn"}, default="consistent"
            "knn" joins two samples if either is a neighbour of the other, as the paper does. "consistent"
            joins them only if each is a neighbour of the other and their labels do not differ.
        """,
    "between": """
        between : float or "auto", default="auto"
            The weight of S_b in the discrepancy. The paper has 1, for which no eigenvalue is positive and
            the leading directions are those in which the data hardly varies. "auto" takes a weight that
            just makes the discriminative directions positive, and keeps only those.
        """,
    "unlabeled": """
        unlabeled : object, default=None
            The label that marks unlabelled samples, such as -1. By default no label is special.
        """,
    "self_training": """
        self_training : float, default=0.8
            The share of the unlabelled samples that adopt a predicted label before the fit. Set it to 0 if
            they may be of other classes. It has no effect with landmarks.
        """,
    "deformation": """
        k1 : int, default=6
            The number of neighbours of its own class that the intrinsic graph joins to each sample.
        k2 : int, default=15
            The number of nearest pairs with other classes that the penalty graph joins for each class.
        deformation : float, default=1
            The factor on M. 0 gives the base kernel.
        """,
}

ATTRIBUTES = {
    "classes_": """
        classes_ : ndarray of shape (n_classes,)
            The labels of the classes.
        """,
    "solution_attributes": """
        n_components_ : int
            The number of components that `transform` gives.
        eigenvalues_ : ndarray of shape (n_components_,)
            The criterion's value along each direction found, largest first.
        projection_ : Projection
            The fitted map from samples to templates. It needs only NumPy, and `to_arrays` stores it.
        ridge_ : float
            The ridge that was given or chosen, in the unit of `ridge`.
        scaling_ : str
            The scaling that was given or chosen.
        """,
    "width_": """
        width_ : float
            The width that was given or chosen. It is 4 where the kernel's size does not come from it.
        """,
    "kernel_": """
        kernel_ : Kernel
            The kernel, with the `gamma` that was used.
        """,
    "input_attributes": """
        n_features_in_ : int
            The number of features seen in `fit`.
        feature_names_in_ : ndarray of shape (n_features_in_,)
            The names of those features. It is defined only if they all had strings as names.
        """,
}

REFERENCES = {
    "balazia_2016": """
        M. Balazia and P. Sojka, "Learning Robust Features for Gait Recognition by Maximum Margin
        Criterion", International Conference on Pattern Recognition (ICPR), 2016. arXiv:1609.04392.
        """,
    "wang_2013": """
        Z. Wang, X. Sun, L. Sun and Y. Huang, "Manifold Adaptive Kernel Semisupervised Discriminant Analysis
        for Gait Recognition", Advances in Mechanical Engineering, 2013. doi:10.1155/2013/206251.
        """,
    "liu_2013": """
        X.-Z. Liu and G.-C. Feng, "Multiple Kernel Learning in Fisher Discriminant Analysis for Face
        Recognition", International Journal of Advanced Robotic Systems, 2013. doi:10.5772/52350.
        """,
    "cai_2007": """
        D. Cai, X. He and J. Han, "Semi-supervised Discriminant Analysis", IEEE International Conference on
        Computer Vision (ICCV), 2007.
        """,
}

SHARED = NOTATION | PARAMETERS | ATTRIBUTES | REFERENCES


def with_shared_docs[Class: type](cls: Class) -> Class:
    """Replace each line `{name}` in the class's docstring with the shared text of that name."""

    def shared_text(placeholder: re.Match[str]) -> str:
        indent, name = placeholder.groups()
        return textwrap.indent(textwrap.dedent(SHARED[name]).strip(), indent)

    if cls.__doc__:  # python -OO removes docstrings
        cls.__doc__ = PLACEHOLDER.sub(shared_text, cls.__doc__)
    return cls
