<author lang="en"><documents>
<document><![CDATA[again 🎈 work poutine home really &amp;]]></document>
<document><![CDATA[home long #alfa work new toque so night :)]]></document>
<document><![CDATA[the zag poutine a friend morning home :)]]></document>
<document><![CDATA[night friend old the old loonie #beta long https://example.org/p]]></document>
<document><![CDATA[home long the train friend hurling good with #beta really https://example.org/p]]></document>
<document><![CDATA[work home the 🎈 a loonie night @demo]]></document>
<document><![CDATA[loonie train at good really at 🌵 a old old :(]]></document>
<document><![CDATA[poutine work rain morning home #beta home at &amp;]]></document>
<document><![CDATA[#beta good work rain rain home hurling really morning 2017]]></document>
<document><![CDATA[a friend today work 🎈 old servo long really @demo]]></document>
</documents></author>
