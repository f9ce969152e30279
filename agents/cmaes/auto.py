from .cma_tweann import CmaTweann as Auto, CmaTweannSettings as AutoSettings
