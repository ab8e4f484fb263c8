"""The commands `explore` and `export`."""

from core.analyses.command import Command
from core.analyses.overview.explore import EXPLORE
from core.analyses.overview.export import Export, export_bundle, exported
from core.analyses.overview.overview import Overview
from core.analyses.overview.report import overview_bundle
from core.analyses.overview.settings import OverviewParams, OverviewView
from core.study.prepare import DataParams

COMMANDS = (
    Command(
        "explore",
        function="explore",
        about="Describe a study, and test its alpha and beta diversity.",
        example='explore(study, outcome="status", rank="family").alpha',
        params=OverviewParams,
        view=OverviewView,
        analysis=EXPLORE,
        result=Overview,
        bundle=overview_bundle,
    ),
    Command(
        "export",
        function="export",
        about="Filter a study, to save as BIOM and as the tables that phyloseq and QIIME 2 import.",
        example='export(study, where="site=north", min_prevalence=0).dataset',
        params=DataParams,
        call=lambda call: exported(call.dataset, call.params()),
        result=Export,
        bundle=export_bundle,
    ),
)
