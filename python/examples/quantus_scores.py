"""Has Quantus score Backlit's maps: quantus_scores.py PICTURE…"""

import sys

import numpy as np
import quantus
import timm

import backlit

module = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
model = backlit.open(module)
predictions = [model.predict(path) for path in sys.argv[1:]]

for method in ("lrp", "gradient"):
    scores = quantus.Sparseness(disable_warnings=True)(
        model=module,
        x_batch=np.concatenate([prediction.input for prediction in predictions]),
        y_batch=np.array([prediction.classes[0].number for prediction in predictions]),
        a_batch=None,
        explain_func=backlit.attribute,
        explain_func_kwargs={"method": method},
    )
    print(method, np.round(scores, 3))
